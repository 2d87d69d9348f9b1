"""Rows as a transcript file gives them, before their audio is looked for."""

import collections
import re
from dataclasses import dataclass, field

from tensorflow_tts.core.decoding import choose_encoding
from tensorflow_tts.core.errors import listing

MAX_ROW_CHARACTERS = 20_000

_BREAKS = re.compile("[\t\n\v\f\x1c-\x1e\x85\u2028\u2029]+")
# What an earlier program leaves in place of characters that it could not read or write.
_DAMAGE = re.compile("[\0\ufffd\ud800-\udfff]")
# Multilingual VITS lists mark each language as `[EN]text[EN]`. A word in lower case that an editor
# put in brackets, such as "[it]", is no tag unless it both opens and closes the text.
_LANGUAGE_TAGS = re.compile(
    r"\[([A-Z]{2,3}(?:[-_][A-Za-z]{2})?)\](.*?)\[/?\1\]"
    r"|^[\[<]([A-Za-z]{2}(?:[-_][A-Za-z]{2})?)[\]>](.*)[\[<]/?\3[\]>]$"
    r"|^\[(?:EN|ZH|JA|JP|KO|KR|DE|FR|ES|RU)\]"
)


@dataclass(frozen=True)
class TranscriptEntry:
    """One row of a transcript file.

    Attributes:
        line: Its number, from 1.
        reference: What the row calls its audio: an id, a file name or a path.
        fault: If the row cannot be used, the reason and a sentence about it.
    """

    line: int
    reference: str
    text: str = ""
    speaker: str = ""
    fault: tuple[str, str] | None = None


@dataclass
class Notices:
    """What was assumed in reading, gathered so that a thousand files give one line."""

    places: dict[str, list[str]] = field(default_factory=lambda: collections.defaultdict(list))

    def add(self, message: str, place: str) -> None:
        """Note that a message holds for a file or line."""
        self.places[message].append(place)

    def choose_encoding(self, data: bytes, file: str, encoding: str | None) -> str:
        """Return a file's encoding, and note it unless it is UTF-8 or the one that was given."""
        chosen = choose_encoding(data, file, encoding)
        if chosen not in ("utf-8", encoding):
            self.add(f"Not UTF-8, so read as {chosen} (--encoding changes this)", file)
        return chosen

    def lines(self) -> list[str]:
        """Return each message with the first few of its places."""
        return [f"{message}: {listing(places, 3)}" for message, places in self.places.items()]


def is_damaged(text: str) -> bool:
    """Whether some of a text's characters were lost before it was saved."""
    return _DAMAGE.search(text) is not None


def make_entry(line: int, reference: str, text: str, speaker: str = "") -> TranscriptEntry:
    """Tidy a row's fields, and mark it if they are damaged or too long."""
    if len(text) + len(reference) + len(speaker) > MAX_ROW_CHARACTERS:
        return too_long(line, reference)
    if is_damaged(reference + text + speaker):
        return damaged(line, reference)
    text, speaker = (_BREAKS.sub(" ", value).strip() for value in (text, speaker))
    if _LANGUAGE_TAGS.search(text):
        text = " ".join(_LANGUAGE_TAGS.sub(r" \2\4 ", text).split())
    return TranscriptEntry(line, reference.strip(), text, speaker)


def faulty(line: int, reference: str, reason: str, detail: str) -> TranscriptEntry:
    """Return a row that cannot be used."""
    printable = reference[:200].strip().encode("utf-8", "replace").decode()
    return TranscriptEntry(line, printable, fault=(reason, detail))


def damaged(line: int, reference: str) -> TranscriptEntry:
    """Return the entry for a row that could not be decoded."""
    detail = "The row has a null or a replacement character. Retype it, or check --encoding."
    return faulty(line, reference, "bad_encoding", detail)


def too_long(line: int, text: str) -> TranscriptEntry:
    """Return the entry for a row past the limit, named after its first field."""
    detail = f"The row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters. Split it."
    return faulty(line, re.split(r"[|\t,;]", text[:200])[0], "row_too_long", detail)
