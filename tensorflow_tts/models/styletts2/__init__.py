"""StyleTTS 2, which is also the architecture of Kokoro."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "styletts2": Architecture.in_package(__name__, "model:StyleTTS2", "trainer:StyleTTS2Trainer"),
}
