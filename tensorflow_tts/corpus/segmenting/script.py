"""The text that was read, as words that keep both their written and their spoken form."""

import difflib
import enum
import html
import itertools
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.text import normalize
from tensorflow_tts.text.english.words import is_broken_word
from tensorflow_tts.text.markup import strip_markup
from tensorflow_tts.text.sentences import split_sentences

TEXT_EXTENSIONS = (".txt", ".srt", ".vtt")

# Several long novels.
_MAX_BYTES = 20_000_000
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
# A word ends after a space or a dash. In Chinese and Japanese, each character is a word.
_WORD_START = re.compile(rf"(?<=\s)(?=\S)|(?<=[—–])(?=\w)|(?<=\w--)(?=\w)|(?=[{_IDEOGRAPHS}])")
_OPENERS = "«„“‘([¿¡「『（"
_CLAUSE_END = re.compile(r"(?:[,;:!?…—–)，、；：،؛]|--| -)\W*$")
# What opens an item of a list, a heading, a quotation or a turn in subtitles. Nobody reads it out.
_LINE_MARK = re.compile(r"(?m)^[ \t]*(?:[-*•‣◦▪]|\d{1,3}[.)](?=\s+\W?[^\W\d])|#{1,6}|>+)[ \t]+")
# Scanned books have "¬" for this hyphen.
_LINE_END_HYPHEN = re.compile(r"\b([^\W\d_]{1,40})[-‐¬][ \t]*\n[ \t]*([^\W\d_]+)(\S*)[ \t]*\n?")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})
# Comparing a sentence with its spoken form takes quadratic time, and some texts have no full stop.
_MAX_WORDS_AT_ONCE = 200


class Boundary(enum.IntEnum):
    """What ends with a word."""

    WORD = 0
    CLAUSE = 1
    SENTENCE = 2


@dataclass(frozen=True, slots=True)
class ScriptWord:
    """A word, or several that are said as one phrase, such as "$5.20".

    Attributes:
        text: As written, with its punctuation and any space after it.
        letters: As said, in the form that `spell` gives.
    """

    text: str
    letters: str
    boundary: Boundary


def spell(text: str) -> str:
    """Return the letters and digits of a text, without case, spaces or accents."""
    plain = unicodedata.normalize("NFKD", text).casefold().translate(_LIGATURES)
    # The marks above this range are vowels and tones, as in Hindi and Thai.
    plain = re.sub("[\u02b0-\u036f]", "", plain)
    return "".join(letter for letter in plain if unicodedata.category(letter)[0] in "LNM")


def read_script(path: Path, encoding: str | None) -> str:
    """Return the text of a plain file or of subtitles."""
    text = read_text(path, encoding=encoding, max_bytes=_MAX_BYTES)
    if re.search(r"(?m)^[ \t]*[\d:]+[.,]\d+ *--> *[\d:]+[.,]\d+", text):
        text = _subtitle_text(text)
    if not any(map(str.isalpha, text)):
        raise InputError(f"{path} has no words. Put the text that was read in it, or remove it.")
    return text


def split_script(text: str, language: str) -> list[ScriptWord]:
    """Return the words of a text."""

    def join(match: re.Match[str]) -> str:
        # Only English has a dictionary here. A compound without its hyphen sounds much the same.
        head, tail, rest = match.groups()
        is_one_word = is_broken_word(head, tail) if language == "en" else tail.islower()
        # The line break stays, since the lengths of the lines show where a paragraph ends.
        return f"{head}{'' if is_one_word else '-'}{tail}{rest}\n"

    text = _LINE_END_HYPHEN.sub(join, strip_markup(text)).replace("\xad", "")
    # A pipe would end the transcript's column in metadata.csv.
    text = re.sub("[|\0-\x08\x0e-\x1f\x7f]", " ", _LINE_MARK.sub("\n", text))
    words = []
    for sentence in split_sentences(text):
        own = split_words(sentence.text, language)
        # A text without punctuation comes in parts, which end at any word.
        if own and not sentence.is_cut:
            own[-1] = replace(own[-1], boundary=Boundary.SENTENCE)
        words += own
    return words


def split_words(sentence: str, language: str) -> list[ScriptWord]:
    """Return the words of one sentence. Their texts join to give the sentence and a space."""
    tokens = _tokens(sentence + " ")
    pairs = []
    for start in range(0, len(tokens), _MAX_WORDS_AT_ONCE):
        pairs += _pair_with_speech(tokens[start : start + _MAX_WORDS_AT_ONCE], language)
    merged: list[tuple[str, str]] = []
    opening = ""
    for text, letters in pairs:
        if letters and text:
            merged.append((opening + text, letters))
            opening = ""
        elif merged and (letters or not (opening or text[0] in _OPENERS)):
            merged[-1] = merged[-1][0] + text, merged[-1][1] + letters
        else:
            opening += text
    merged[-1:] = [(text + opening, letters) for text, letters in merged[-1:]]
    return [
        ScriptWord(text, letters, Boundary.CLAUSE if _CLAUSE_END.search(text) else Boundary.WORD)
        for text, letters in merged
    ]


def _tokens(text: str) -> list[str]:
    return [token for token in _WORD_START.split(text) if token]


def _pair_with_speech(tokens: list[str], language: str) -> list[tuple[str, str]]:
    """Return written pieces with their spoken letters. Numbers and signs need their context."""
    written = [spell(token) for token in tokens]
    spoken = normalize("".join(tokens), language)
    said = [letters for token in _tokens(spoken) if (letters := spell(token))]
    if "".join(said) == "".join(written):
        return list(zip(tokens, written, strict=True))
    pairs: list[tuple[str, str]] = []
    matcher = difflib.SequenceMatcher(None, written, said, autojunk=False)
    for kind, first, stop, said_first, said_stop in matcher.get_opcodes():
        if kind == "equal":
            pairs += zip(tokens[first:stop], written[first:stop], strict=True)
        else:
            pairs.append(("".join(tokens[first:stop]), "".join(said[said_first:said_stop])))
    return pairs


def _subtitle_text(source: str) -> str:
    """Return the words of SRT or WebVTT. The times are too rough to cut by, and are dropped."""
    import pysubs2

    # pysubs2 would take WebVTT's times of single words for those of a new cue.
    source = re.sub(r"<[\d:.]+>", "", source)
    kind = "vtt" if re.search(r"\.\d+ *-->", source) else "srt"
    cues = (cue.plaintext for cue in pysubs2.SSAFile.from_string(source, kind))
    # What follows an empty line is a note or the next cue's name. Brackets describe sounds.
    texts = (re.sub(r"\[[^]]*\]|♪", "", cue.partition("\n\n")[0]) for cue in cues)
    lines = (
        _LINE_MARK.sub("", html.unescape(line)).strip()
        for text in texts
        for line in text.splitlines()
    )
    # Captions that scroll show each line twice.
    return " ".join(line for line, _ in itertools.groupby(filter(None, lines)))
