"""FastSpeech, FastSpeech 2 and SpeedySpeech: parallel decoders with predicted durations."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "fastspeech": Architecture.in_package(
        __name__, "model:FastSpeech", "trainer:FastSpeechTrainer"
    ),
    "fastspeech2": Architecture.in_package(
        __name__, "fastspeech2:FastSpeech2", "trainer:FastSpeech2Trainer"
    ),
    "speedyspeech": Architecture.in_package(
        __name__, "speedyspeech:SpeedySpeech", "trainer:SpeedySpeechTrainer"
    ),
}
