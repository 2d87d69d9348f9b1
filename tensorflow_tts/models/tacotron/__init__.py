"""Tacotron and Tacotron 2: autoregressive decoders with attention."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "tacotron": Architecture.in_package(__name__, "tacotron1:Tacotron", "trainer:TacotronTrainer"),
    "tacotron2": Architecture.in_package(
        __name__, "tacotron2:Tacotron2", "trainer:Tacotron2Trainer"
    ),
}
