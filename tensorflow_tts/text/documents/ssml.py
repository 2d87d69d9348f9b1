"""SSML as segments."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from xml.parsers import expat

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.documents.segments import (
    PARAGRAPH_PAUSE,
    SENTENCE_PAUSE,
    Document,
    Segment,
)
from tensorflow_tts.text.documents.ssml_values import break_seconds, with_emphasis, with_prosody
from tensorflow_tts.text.documents.xml_parsing import run_parser

MAX_DEPTH = 100
_PAUSES = {"p": PARAGRAPH_PAUSE, "s": SENTENCE_PAUSE}
# Elements that say how their whole content is read, and the attribute that each needs.
_READINGS = {"sub": "alias", "phoneme": "ph", "say-as": "interpret-as"}
# The standard says that their content is not spoken.
_SILENT = ("desc", "meta", "metadata")
_ALPHABETS = {
    "ipa": "ipa",
    **dict.fromkeys(("arpabet", "x-arpabet", "cmu", "x-cmu", "cmu-arpabet"), "arpabet"),
}
_AS_TEXT = "Its text is read as it is."


def read_ssml(text: str, name: str) -> Document:
    """Return a document of SSML. It is parsed now, so that a mistake comes before any audio."""
    reader = _SsmlReader(text, name)
    return Document(name, lambda: reader.segments, len(text), speakers=reader.speakers)


class _OpenElement(NamedTuple):
    """An element, the options inside it as an empty segment, and where its segments begin."""

    tag: str
    attributes: Mapping[str, str]
    options: Segment
    first: int


class _SsmlReader:
    def __init__(self, text: str, name: str) -> None:
        self.segments: list[Segment] = []
        self.speakers: dict[str, int] = {}
        self._text, self._name = text, name
        self._open = [_OpenElement("", {}, Segment(), 0)]
        # XML allows nothing before its declaration.
        body = text.lstrip(" \t\r\n\ufeff")
        self._data = body.encode(errors="replace")
        # The parser's last place, as a character of the text and as a byte of the data.
        self._offset, self._byte = len(text) - len(body), 0
        self._first_line = 1 + text.count("\n", 0, self._offset)
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        run_parser(parser, self._data, name, self._first_line)

    def _here(self, **changes: Any) -> Segment:
        """Return a segment with the open element's options, at the parser's place."""
        byte = self._parser.CurrentByteIndex
        self._offset += len(self._data[self._byte : byte].decode())
        self._byte, line = byte, self._first_line + self._parser.CurrentLineNumber - 1
        return replace(
            self._open[-1].options, start=self._offset, end=self._offset, line=line, **changes
        )

    def _characters(self, text: str) -> None:
        # Expat gives each entity by itself. In XML a line break is only a space.
        segment = self._here(text=re.sub(r"\s", " ", text))
        is_entity = len(text) == 1 and self._text[segment.start] == "&"
        entity_end = self._text.find(";", segment.start, segment.start + 12) + 1 if is_entity else 0
        self.segments.append(replace(segment, end=entity_end or segment.start + len(text)))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        options = self._here()
        try:
            if len(self._open) > MAX_DEPTH:
                raise TextError(f"it is nested more than {MAX_DEPTH} deep. Close some elements.")
            options = self._enter(tag, attributes, options)
        except TextError as error:
            raise TextError(f"{self._name}, line {options.line}: in <{tag:.40}>, {error}") from None
        self._open.append(_OpenElement(tag, attributes, options, len(self.segments)))

    def _enter(self, tag: str, attributes: dict[str, str], options: Segment) -> Segment:
        """Add what an element gives at its start, and return the options inside it."""
        if (needed := {**_READINGS, "mark": "name"}.get(tag)) and needed not in attributes:
            raise TextError(f'the attribute {needed} is missing. Add {needed}="...".')
        if tag == "prosody":
            if others := sorted(attributes.keys() - {"rate", "pitch", "volume"}):
                self._warn(f"the {others[0]:.40} of <prosody> is not supported.", "It is ignored.")
            return replace(options, prosody=with_prosody(options.prosody, attributes))
        if tag == "emphasis":
            level = attributes.get("level", "moderate")
            return replace(options, prosody=with_emphasis(options.prosody, level))
        if tag == "voice":
            if speaker := attributes.get("name"):
                self.speakers.setdefault(speaker, options.line)
                return replace(options, speaker=speaker)
            self._warn("<voice> has no name. Give it a speaker's.", "The speaker stays the same.")
        elif tag == "break":
            seconds = break_seconds(attributes)
            if seconds or "time" in attributes:
                self.segments.append(replace(options, pause=seconds, is_break=True))
            else:
                self.segments.append(replace(options, text=" "))
        elif tag == "mark":
            self.segments.append(replace(options, mark=attributes["name"]))
        elif tag in _PAUSES:
            self.segments.append(replace(options, pause=_PAUSES[tag]))
        elif tag not in ("speak", *_READINGS, *_SILENT):
            self._warn(f"the element <{tag:.40}> is not supported.", _AS_TEXT)
        return options

    def _end(self, tag: str) -> None:
        element = self._open[-1]
        if tag in _PAUSES:
            self.segments.append(self._here(pause=_PAUSES[tag]))
        elif tag in _SILENT:
            del self.segments[element.first :]
        elif tag in _READINGS:
            self._read_as_one(element)
        self._open.pop()

    def _read_as_one(self, element: _OpenElement) -> None:
        """Replace the text inside a `sub`, `phoneme` or `say-as` with one segment."""
        attributes, inside = element.attributes, self.segments[element.first :]
        alphabet = attributes.get("alphabet", "ipa").lower()
        if element.tag == "phoneme" and alphabet not in _ALPHABETS:
            self._warn(f"the alphabet {alphabet!r:.40} is neither ipa nor arpabet.", _AS_TEXT)
            return
        shown = "".join(each.text if each.written is None else each.written for each in inside)
        written = " ".join(shown.split())
        texts = [each for each in inside if each.text.strip()] or [element.options]
        start = texts[0].start + len(texts[0].text) - len(texts[0].text.lstrip())
        end = texts[-1].end - len(texts[-1].text) + len(texts[-1].text.rstrip())
        whole = replace(element.options, text=written, written=written, start=start, end=end)
        if element.tag == "sub":
            whole = replace(whole, text=" ".join(attributes["alias"].split()))
        elif element.tag == "phoneme":
            whole = replace(whole, phonemes=(_ALPHABETS[alphabet], attributes["ph"]))
        else:
            kind = attributes["interpret-as"].lower()
            whole = replace(whole, say_as=(kind, attributes.get("format", "").lower()))
        before, after = (
            [replace(element.options, text=" ")] * edge.isspace()
            for edge in (shown[:1], shown[-1:])
        )
        events = [each for each in inside if not each.text]
        self.segments[element.first :] = [*before, whole, *after, *events]

    def _warn(self, fault: str, outcome: str) -> None:
        self.segments.append(self._here(warning=(fault, outcome)))
