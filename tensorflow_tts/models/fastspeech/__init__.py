"""FastSpeech, FastSpeech 2 and SpeedySpeech: parallel decoders with predicted durations."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "fastspeech": Architecture.in_package(
        __name__, "model:FastSpeech", "trainer:FastSpeechTrainer", fixed_shapes=True
    ),
    "fastspeech2": Architecture.in_package(
        __name__, "fastspeech2:FastSpeech2", "trainer:FastSpeech2Trainer", fixed_shapes=True
    ),
    "speedyspeech": Architecture.in_package(
        __name__, "speedyspeech:SpeedySpeech", "trainer:SpeedySpeechTrainer", fixed_shapes=True
    ),
}
