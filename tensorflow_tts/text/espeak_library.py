"""The espeak-ng library from the `espeakng-loader` wheel, through its C interface."""

import ctypes
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from tensorflow_tts.core.errors import SettingsError, suggest
from tensorflow_tts.core.windows_paths import short_path

_UTF8 = 1
_IPA_WITH_SEPARATOR = 0x02 | ord("_") << 8
_SYNCHRONOUS = 2
_DO_NOT_EXIT = 0x8000
# The library keeps the path of its data in a buffer of 160 bytes.
_LONGEST_PATH = 150

# The library has one voice and one output buffer for the whole process.
_LOCK = threading.RLock()


class _Voice(ctypes.Structure):
    """The leading fields of `espeak_VOICE`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("languages", ctypes.c_void_p),
        ("identifier", ctypes.c_char_p),
    )


class Espeak:
    """The loaded library. Reach it through `speaking`, which holds the lock."""

    def __init__(self, library_path: str, data_path: str) -> None:
        data_path = _readable_spelling(data_path) or self._copy_data(data_path)
        self.library = ctypes.CDLL(library_path)
        self.library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        self.library.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_Voice))
        self.sample_rate: int = self.library.espeak_Initialize(
            _SYNCHRONOUS, 0, os.fsencode(data_path), _DO_NOT_EXIT
        )
        if self.sample_rate <= 0:
            raise OSError(f"its data in {data_path} cannot be read")
        self._voices, self._names = self._list_voices()
        self._language: str | None = None
        # The name by which other programs can ask espeak-ng for the selected voice.
        self.voice = ""

    def select(self, language: str) -> None:
        """Choose the voice of a language code. `de-AT` falls back on `de`."""
        if language == self._language:
            return
        code = language.strip().lower().replace("_", "-")
        voice = self._voices.get(code) or self._voices.get(code.partition("-")[0])
        if voice is None:
            named = self._names.get(code)
            advice = f"Did you mean {named!r}?" if named else suggest(code, self._voices)
            raise SettingsError(
                f"espeak-ng has no language {language!r}. {advice} "
                "For a language that it lacks, use --set text.frontend=characters."
            )
        self._language = None
        if self.library.espeak_SetVoiceByName(voice):
            raise SettingsError(f"espeak-ng cannot load {language!r}. Reinstall espeakng-loader.")
        self._language, self.voice = language, re.split(r"[/\\]", voice.decode())[-1].lower()

    def transcribe(self, text: str) -> str:
        """Return IPA with `_` between phonemes, spaces between words, and flags such as `(en)`."""
        return " ".join(ipa for ipa, _ in self.clauses(text))

    def clauses(self, text: str) -> list[tuple[str, int]]:
        """Return the IPA of each clause, and the index in the text after its last character."""
        data = text.encode()
        buffer = ctypes.create_string_buffer(data)
        cursor = ctypes.c_void_p(ctypes.addressof(buffer))
        clauses = []
        while cursor.value:
            clause = self.library.espeak_TextToPhonemes(
                ctypes.byref(cursor), _UTF8, _IPA_WITH_SEPARATOR
            )
            end = len(text)
            if cursor.value:
                # The library has already read the first character of the next clause.
                end = len(data[: cursor.value - ctypes.addressof(buffer)].decode()) - 1
            clauses.append(((clause or b"").decode(errors="ignore"), end))
        return clauses

    def _copy_data(self, data_path: str) -> str:
        """Copy the data to a temporary folder whose path the library can open."""
        # On Windows the temporary folder is under the user's name, and the other two are not.
        for parent in (tempfile.gettempdir(), *map(os.environ.get, ("PUBLIC", "PROGRAMDATA"))):
            if parent and (spelling := _readable_spelling(parent, room=len("/tmp12345678/data"))):
                with suppress(OSError):
                    self._data_copy = tempfile.TemporaryDirectory(dir=spelling)
                    return str(shutil.copytree(data_path, Path(self._data_copy.name, "data")))
        raise SettingsError(
            f"espeak-ng cannot open {data_path}: it needs a path of at most {_LONGEST_PATH} bytes, "
            "and on Windows one in ASCII. Set TMPDIR to a writable folder with such a path."
        )

    def _list_voices(self) -> tuple[dict[str, bytes], dict[str, str]]:
        """Return the best voice for each language code, and the code for each language's name."""
        ranked = []
        names: dict[str, str] = {}
        for pointer in self.library.espeak_ListVoices(None):
            if not pointer:
                break
            voice = pointer.contents
            # Each language is a priority byte and a C string. A zero priority ends the list.
            address = voice.languages
            while priority := ctypes.string_at(address, 1)[0]:
                code = ctypes.string_at(address + 1).decode().lower()
                ranked.append((priority, code, voice.identifier))
                names.setdefault(re.split("[ ,_]", voice.name.decode().lower())[0], code)
                address += len(code) + 2
        return {code: voice for _, code, voice in sorted(ranked, reverse=True)}, names


def _readable_spelling(path: str, room: int = 0) -> str | None:
    """Return a spelling of a folder's path that the library can open, with `room` bytes to spare.

    On Windows it lists voices in the ANSI code page, and may open files in UTF-8. Only ASCII means
    the same in both.
    """
    short = short_path(path)
    return short if short and len(os.fsencode(short)) + room <= _LONGEST_PATH else None


@cache
def _load() -> Espeak:
    try:
        import espeakng_loader

        return Espeak(espeakng_loader.get_library_path(), espeakng_loader.get_data_path())
    except (ImportError, OSError, RuntimeError) as error:
        state = "is not installed" if isinstance(error, ImportError) else f"fails ({error})"
        raise SettingsError(
            f"Phonemes for this language need espeak-ng, which {state}. "
            'Run `pip install "tensorflow-tts[espeak]"`. '
            "A new voice can learn from letters instead, with --set text.frontend=characters."
        ) from None


@contextmanager
def speaking(language: str) -> Iterator[Espeak]:
    """Hold the library, set to a language, for this thread alone."""
    with _LOCK:
        espeak = _load()
        espeak.select(language)
        yield espeak


def check_language(language: str) -> None:
    """Raise `SettingsError` if the library is absent or lacks the language."""
    with speaking(language):
        pass
