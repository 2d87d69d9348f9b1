"""Readers for TensorFlowTTS 1.8's weights, configs, dumps and flags, and for official HiFi-GANs."""

import sys

from tensorflow_tts.legacy.importing import import_model

__all__ = ["import_model", "train_if_old_flags"]


def train_if_old_flags() -> None:
    """Train and exit if the command line has `--train-dir`, `--dev-dir` or `--outdir`.

    These mark it as one for a training script of TensorFlowTTS 1.8. Otherwise nothing happens.
    """
    if {word.partition("=")[0] for word in sys.argv[1:]} & {"--train-dir", "--dev-dir", "--outdir"}:
        # Imported late, so that loading a checkpoint does not wait for all of preprocessing.
        from tensorflow_tts.legacy.scripts import train_main

        sys.exit(train_main())
