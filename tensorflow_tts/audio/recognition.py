"""Speech recognition with public models, from the `evaluate` extra.

    with open_recognizer("fr") as recognizer:
        text = recognizer.transcribe(audio, sample_rate)

PyTorch and TensorFlow can crash when they share a process, so that model runs in one of its own.
"""

import contextlib
import os
import re
import signal
import threading
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
from tqdm import tqdm

from tensorflow_tts.audio.hypotheses import Emissions, TimedTokens
from tensorflow_tts.audio.reading import resample
from tensorflow_tts.audio.whisper import Whisper
from tensorflow_tts.core.errors import InputError, RunError
from tensorflow_tts.core.quiet import silenced_stderr, silencing_enabled

# This model has no language model, so it cannot guess a mumbled word from its neighbours.
DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
MODEL_VARIABLE = "TENSORFLOW_TTS_RECOGNIZER"
# Smaller ones make too many errors outside English, and larger ones are slow on a CPU.
DEFAULT_WHISPER = "openai/whisper-small"
WHISPER_VARIABLE = "TENSORFLOW_TTS_WHISPER"
# Silence is added at both ends, because the model drops sounds at the very edge of a clip.
_MARGIN_SECONDS = 0.2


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


class Recognizer:
    """A CTC model from the Hugging Face hub or a folder, in this process."""

    def __init__(self, name: str | None = None) -> None:
        name = name or default_model("en")
        with _loading(name):
            from transformers import AutoModelForCTC, AutoProcessor

            self._processor = AutoProcessor.from_pretrained(name)
            self._model = AutoModelForCTC.from_pretrained(name, use_safetensors=True).eval()

    def transcribe(self, audio: np.ndarray, sample_rate: int) -> str:
        """Return the text of mono audio, in the model's own case and spelling."""
        return self._processor.batch_decode(self._logits(audio, sample_rate).argmax(-1))[0]

    def listen(self, audio: np.ndarray, sample_rate: int) -> Emissions:
        """Return the probability of each letter in each frame."""
        log_probs = self._logits(audio, sample_rate)[0].log_softmax(-1).numpy()
        tokenizer = self._processor.tokenizer
        meanings = dict.fromkeys([None, *tokenizer.all_special_tokens], "")
        meanings[getattr(tokenizer, "word_delimiter_token", "|")] = " "
        tokens = tokenizer.convert_ids_to_tokens(list(range(log_probs.shape[1])))
        step = (len(audio) / sample_rate + 2 * _MARGIN_SECONDS) / len(log_probs)
        return Emissions(
            symbols=np.array([meanings.get(token, token) for token in tokens]),
            log_probs=log_probs.astype(np.float16),
            times=(np.arange(len(log_probs), dtype=np.float32) + 0.5) * step - _MARGIN_SECONDS,
        )

    def detect_language(self, audio: np.ndarray, sample_rate: int) -> None:
        """A CTC model cannot tell the language."""

    def _logits(self, audio: np.ndarray, sample_rate: int) -> Any:
        import torch

        rate = self._processor.feature_extractor.sampling_rate
        audio = np.pad(resample(audio, sample_rate, rate), round(_MARGIN_SECONDS * rate))
        with torch.inference_mode():
            inputs = self._processor(audio, sampling_rate=rate, return_tensors="pt")
            return self._model(**inputs).logits


class RecognizerProcess:
    """A recogniser in another process. `open_recognizer` makes one."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def transcribe(self, audio: np.ndarray, sample_rate: int) -> str:
        """Return the text of a mono float32 clip.

        A CTC model writes no punctuation and spells numbers out. Whisper writes both as in print.
        """
        return self._ask("transcribe", audio, sample_rate)

    def listen(self, audio: np.ndarray, sample_rate: int) -> Emissions | TimedTokens:
        """Return what is said and when, in up to 30 seconds of audio."""
        return self._ask("listen", audio, sample_rate)

    def detect_language(self, audio: np.ndarray, sample_rate: int) -> str | None:
        """Return the language of some speech. Whisper keeps to it from then on."""
        return self._ask("detect_language", audio, sample_rate)

    def _ask(self, *request: object) -> Any:
        try:
            self._connection.send(request)
            answer = self._connection.recv()
        except (EOFError, ConnectionError):
            raise RunError(
                "The recogniser's process died, perhaps for lack of memory. Try a smaller model."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer


@contextlib.contextmanager
def open_recognizer(
    language: str | None = "en", model: str | os.PathLike[str] | None = None
) -> Iterator[RecognizerProcess]:
    """Start a recogniser, or raise an `InputError` that says what to install or download.

    Args:
        language: A code such as `en` or `pt-BR`. With None, Whisper detects the language.
        model: A CTC or Whisper model, as a name on the hub or a folder. See `default_model`.
    """
    require_installed()
    from loky.backend import get_context

    context = get_context("loky")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        recognizer = RecognizerProcess(ours)
        name = os.fspath(model or default_model(language))
        recognizer._ask("load", name, language and primary_language(language))
        yield recognizer
    finally:
        process.terminate()
        process.join()
        ours.close()


def _serve(connection: Any) -> None:
    """Answer requests until the parent closes its end, which also happens if it is killed."""
    # Ctrl-C reaches the whole process group. The parent reports it and ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The default lock of progress bars is a semaphore, which would leak when this process is ended.
    tqdm.set_lock(threading.RLock())
    # PyTorch would keep a convolution kernel for each length of audio, and so grow by gigabytes.
    os.environ.update(ONEDNN_PRIMITIVE_CACHE_CAPACITY="0", LRU_CACHE_CAPACITY="1")
    model = None
    with contextlib.suppress(EOFError, ConnectionError), silencing_enabled():
        while True:
            method, *arguments = connection.recv()
            try:
                if method == "load":
                    model, answer = _load(*arguments), None
                else:
                    answer = getattr(model, method)(*arguments)
            except InputError as error:
                answer = error
            except Exception as error:
                # Unpickling one of PyTorch's own errors would import it in the parent.
                answer = RunError(f"The recogniser failed with {error!r}. Try another model.")
            connection.send(answer)


def _load(name: str, language: str | None) -> Recognizer | Whisper:
    with _loading(name):
        from transformers import AutoConfig, logging

        logging.set_verbosity_error()
        if AutoConfig.from_pretrained(name).model_type == "whisper":
            return Whisper(name, language)
    return Recognizer(name)


@contextlib.contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        with silenced_stderr(OSError, ValueError, InputError):
            yield
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the recogniser {name}: {str(error).splitlines()[0]} Connect to the "
            f"internet once, or set {MODEL_VARIABLE} (for Whisper, {WHISPER_VARIABLE}) to a "
            "folder that holds it."
        ) from None


def primary_language(language: str) -> str:
    """Return a language code without its region."""
    return re.split("[-_]", language.strip().lower())[0]
