"""Rows as a transcript file gives them, before they have their ids."""

import collections
import re
from dataclasses import dataclass
from pathlib import Path

from tensorflow_tts.core.decoding import choose_encoding
from tensorflow_tts.core.errors import listing

MAX_ROW_CHARACTERS = 20_000

# The reason for skipping a row, and a sentence about it.
Fault = tuple[str, str]
DAMAGED = (
    "bad_encoding",
    "The row has a null or a replacement character. Retype it, or check --encoding.",
)
TOO_LONG = (
    "row_too_long",
    f"The row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters. Split it.",
)

_BREAKS = re.compile("[\t\n\v\f\x1c-\x1e\x85\u2028\u2029]+")
# What an earlier program leaves in place of characters that it could not read or write.
LOST_CHARACTER = re.compile("[\0\ufffd\ud800-\udfff]")
# Multilingual VITS lists mark each language as `[EN]text[EN]`. A word in lower case that an editor
# put in brackets, such as "[it]", is no tag unless it both opens and closes the text.
_LANGUAGE_TAGS = re.compile(
    r"\[([A-Z]{2,3}(?:[-_][A-Za-z]{2})?)\](.*?)\[/?\1\]"
    r"|^[\[<]([A-Za-z]{2}(?:[-_][A-Za-z]{2})?)[\]>](.*)[\[<]/?\3[\]>]$"
    r"|^\[(?:EN|ZH|JA|JP|KO|KR|DE|FR|ES|RU)\]"
)


@dataclass(slots=True)
class TranscriptEntry:
    """One row of a transcript file.

    Attributes:
        line: Its line number, from 1.
        reference: What the row calls its audio: an id, a file name or a path.
        fault: Why the row cannot be used, if it cannot.
        file: The transcript file. `locate_audio` sets this and the next two.
        audio: The absolute path of the audio file.
        name: The clip's name, from which its id is made.
    """

    line: int
    reference: str
    text: str = ""
    speaker: str = ""
    fault: Fault | None = None
    file: str = ""
    audio: Path = Path()
    name: str = ""


class Notices:
    """The places for which each notice holds, so that a thousand files give one line."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = collections.defaultdict(list)

    def add(self, message: str, place: object) -> None:
        """Note that a message holds for a file or line."""
        self._places[message].append(str(place))

    def choose_encoding(self, data: bytes, file: str, encoding: str | None) -> str:
        """Return a file's encoding, and note it unless it is UTF-8 or the one that was given."""
        if (chosen := choose_encoding(data, file, encoding)) not in ("utf-8", encoding):
            self.add(f"Not UTF-8, so read as {chosen} (--encoding changes this)", file)
        return chosen

    def lines(self) -> list[str]:
        """Return each message with the first few of its places."""
        return [f"{message}: {listing(places, 3)}" for message, places in self._places.items()]


def make_entry(line: int, reference: str, text: str, speaker: str = "") -> TranscriptEntry:
    """Tidy a row's fields, and mark it if they are damaged or too long."""
    if len(fields := reference + text + speaker) > MAX_ROW_CHARACTERS:
        return faulty(line, reference, *TOO_LONG)
    if LOST_CHARACTER.search(fields):
        return faulty(line, reference, *DAMAGED)
    text, speaker = (_BREAKS.sub(" ", value).strip() for value in (text, speaker))
    if _LANGUAGE_TAGS.search(text):
        text = " ".join(_LANGUAGE_TAGS.sub(r" \2\4 ", text).split())
    return TranscriptEntry(line, reference.strip(), text, speaker)


def faulty(line: int, reference: str, reason: str, detail: str) -> TranscriptEntry:
    """Return a row that cannot be used."""
    return TranscriptEntry(line, printable(reference[:200].strip()), fault=(reason, detail))


def printable(text: str) -> str:
    """Replace the surrogates that stand for undecodable bytes, which cannot be written out."""
    return text.encode("utf-8", "replace").decode()
