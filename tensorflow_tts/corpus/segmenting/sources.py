"""The inputs of `segment`: recordings, the text of each, and their language."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tensorflow_tts.audio import recognition
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.corpus.segmenting.script import TEXT_EXTENSIONS, read_script
from tensorflow_tts.text import normalize
from tensorflow_tts.text.language import find_language, other_language

_DETECTION_CHARACTERS = 5000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    """What to segment.

    Attributes:
        groups: Each text with its recordings. A recording without text is a group by itself.
        language: An ISO 639 code, unless it has to be told from the sound.
        is_named: Whether the user gave the language.
    """

    groups: list[tuple[str | None, list[Path]]]
    language: str | None
    is_named: bool

    @property
    def recordings(self) -> list[Path]:
        """All the recordings."""
        return [path for _, paths in self.groups for path in paths]


def find_sources(
    recordings: Sequence[Path], text: PathLike | None, language: str | None, encoding: str | None
) -> Sources:
    """Read the texts, and refuse all that can be refused before the recogniser starts."""
    paths = list({path.resolve(): path for path in recordings}.values())
    if not paths:
        raise InputError("Give at least one recording.")
    for path in paths:
        if path.suffix.lower() in TEXT_EXTENSIONS:
            raise InputError(f"{path} is not a recording. Give it as --text {path}.")
        if not path.is_file():
            fault = "is not a file" if path.exists() else "does not exist"
            raise InputError(f"{path} {fault}. Give the path of each recording.")
    recognition.require_installed()
    groups: list[tuple[str | None, list[Path]]]
    if text is None:
        groups = [(_text_beside(path, encoding), [path]) for path in paths]
    else:
        groups = [(read_script(Path(text), encoding), paths)]
    if language:
        known = find_language(language)
        code = known.code if known else recognition.primary_language(language)
        # This refuses what is no language code.
        normalize("", language)
        return Sources(groups, code, True)
    sample = "\n".join(text for text, _ in groups if text)
    # The middle is less likely than the start to be a licence or a title page.
    middle = sample[max(0, (len(sample) - _DETECTION_CHARACTERS) // 2) :][:_DETECTION_CHARACTERS]
    if found := other_language(middle):
        _log.info("The text is in %s. If it is not, give --language.", found.name)
    return Sources(groups, found.code if found else "en" if sample else None, False)


def texts_beside(recording: Path) -> list[Path]:
    """Return the paths at which a recording's own text may lie, the preferred one first."""
    return [recording.with_suffix(s) for lower in TEXT_EXTENSIONS for s in (lower, lower.upper())]


def _text_beside(recording: Path, encoding: str | None) -> str | None:
    if path := next(filter(Path.is_file, texts_beside(recording)), None):
        _log.info("Aligning %s with %s.", recording, path)
        return read_script(path, encoding)
    _log.info("There is no %s, so the speech is transcribed.", recording.with_suffix(".txt"))
    return None
