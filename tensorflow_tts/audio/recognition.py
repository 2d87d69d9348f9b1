"""Speech recognition with public models, from the `evaluate` extra."""

import functools
import os
import re
from contextlib import AbstractContextManager
from importlib.util import find_spec

from tensorflow_tts.audio.ctc import CtcModel
from tensorflow_tts.audio.whisper import Whisper
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.torch_process import torch_process

# This model has no language model, so it cannot guess a mumbled word from its neighbours.
DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
MODEL_VARIABLE = "TENSORFLOW_TTS_RECOGNIZER"
# Smaller ones make too many errors outside English, and larger ones are slow on a CPU.
DEFAULT_WHISPER = "openai/whisper-small"
WHISPER_VARIABLE = "TENSORFLOW_TTS_WHISPER"

Recognizer = CtcModel | Whisper


def is_installed() -> bool:
    """Whether the `evaluate` extra is installed."""
    return all(find_spec(name) for name in ("transformers", "torch"))


def require_installed() -> None:
    """Name the extra if it is missing."""
    if not is_installed():
        raise InputError(
            'Recognising speech needs PyTorch. Run `pip install "tensorflow-tts[evaluate]"`.'
        )


def default_model(language: str | None) -> str:
    """Return the CTC model for English, and Whisper for any other or an unknown language."""
    if language and primary_language(language) == "en":
        return os.environ.get(MODEL_VARIABLE) or DEFAULT_MODEL
    return os.environ.get(WHISPER_VARIABLE) or DEFAULT_WHISPER


def open_recognizer(
    language: str | None = "en", model: str | None = None
) -> AbstractContextManager[Recognizer]:
    """Start a recogniser in a process of its own, or say what to install or download.

    Args:
        language: A code such as `en` or `pt-BR`. With None, Whisper detects the language.
        model: A CTC or Whisper model, as a name on the hub or a folder. See `default_model`.
    """
    require_installed()
    name, code = model or default_model(language), language and primary_language(language)
    return torch_process("The recogniser", functools.partial(_load, name, code))


def _load(name: str, language: str | None) -> Recognizer:
    try:
        with silenced_stderr(OSError, ValueError, InputError):
            from transformers import AutoConfig, logging

            logging.set_verbosity_error()
            is_whisper = AutoConfig.from_pretrained(name).model_type == "whisper"
            return Whisper(name, language) if is_whisper else CtcModel(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the recogniser {name}: {str(error).splitlines()[0]} Connect to the "
            f"internet once, or set {MODEL_VARIABLE} (for Whisper, {WHISPER_VARIABLE}) to a "
            "folder that holds it."
        ) from None


def primary_language(language: str) -> str:
    """Return a language code without its region."""
    return re.split("[-_]", language.strip().lower())[0]
