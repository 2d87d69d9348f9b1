"""Glow-TTS: a normalising flow with monotonic alignment search."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "glow-tts": Architecture.in_package(__name__, "model:GlowTTS", "trainer:GlowTTSTrainer"),
}
