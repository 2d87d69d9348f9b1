"""Tacotron and Tacotron 2: autoregressive decoders with attention."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "tacotron": Architecture.in_package(
        __name__, "tacotron1:Tacotron", "tacotron1_trainer:TacotronTrainer"
    ),
    "tacotron2": Architecture.in_package(
        __name__, "tacotron2:Tacotron2", "tacotron2_trainer:Tacotron2Trainer"
    ),
}
