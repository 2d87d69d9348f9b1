"""Running a recogniser over a recording. Its output is cached, so an interrupted job resumes."""

import contextlib
import hashlib
import zipfile
from pathlib import Path

import numpy as np

from tensorflow_tts.audio import recognition
from tensorflow_tts.audio.hypotheses import Emissions, TimedTokens
from tensorflow_tts.audio.reading import LongRecording
from tensorflow_tts.core.files import atomic_file
from tensorflow_tts.core.progress import progress
from tensorflow_tts.corpus.segmenting.pauses import RATE, Pauses, Span

# A CTC model was trained on clips of this length. Whisper always computes 30 seconds.
_CTC_WINDOW, _WHISPER_WINDOW = (8.0, 16.0), (18.0, 28.0)
_EXCERPT = (6.0, 10.0)


class Listener:
    """A recogniser that is started only when the cache lacks an answer."""

    def __init__(
        self, model: str, language: str | None, cache: Path, stack: contextlib.ExitStack
    ) -> None:
        self._model, self._language, self._cache, self._stack = model, language, cache, stack
        self._recognizer: recognition.Recognizer | None = None

    def language(self, recording: LongRecording, pauses: Pauses) -> str:
        """Return the language, which is detected once if it is not known."""
        if self._language is None:
            # Excerpts from three places outweigh music, or an opening in another language.
            windows = list(pauses.windows(*_EXCERPT)) or [Span(0, 1)]
            chosen = sorted({windows[len(windows) * quarter // 4] for quarter in (1, 2, 3)})
            audio = np.concatenate([recording.read(*window, RATE) for window in chosen])
            self._language = self._started().detect_language(audio, RATE) or "en"
        return self._language

    def listen(self, recording: LongRecording, pauses: Pauses, name: str) -> dict[Span, Path]:
        """Return the windows of a recording, each with a file for `load_hypothesis`."""
        # Either length suits either model, so the name is guide enough.
        lengths = _WHISPER_WINDOW if "whisper" in self._model.lower() else _CTC_WINDOW
        files = {}
        form = "{desc}: {percentage:3.0f}%|{bar:20}| {remaining} left"
        with progress(total=recording.seconds, desc=name, bar_format=form, delay=1) as bar:
            for window in pauses.windows(*lengths):
                files[window] = self._hear(recording.read(*window, RATE))
                bar.update(window.end - bar.n)
        return files

    def _hear(self, audio: np.ndarray) -> Path:
        key = hashlib.sha256(ascii((self._model, self._language)).encode() + audio.tobytes())
        path = self._cache / f"{key.hexdigest()[:32]}.npz"
        # A power cut can leave a file without its end.
        if not zipfile.is_zipfile(path):
            hypothesis = self._started().listen(audio, RATE)
            with atomic_file(path) as partial, partial.open("wb") as file:
                np.savez(file, **hypothesis._asdict())
        return path

    def _started(self) -> recognition.Recognizer:
        if self._recognizer is None:
            opened = recognition.open_recognizer(self._language, self._model)
            self._recognizer = self._stack.enter_context(opened)
        return self._recognizer


def load_hypothesis(path: Path) -> Emissions | TimedTokens:
    """Read one window from the cache."""
    with np.load(path) as arrays:
        return Emissions(**arrays) if "log_probs" in arrays else TimedTokens(**arrays)
