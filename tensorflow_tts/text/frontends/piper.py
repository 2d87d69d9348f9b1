"""Front ends that give the ids of Piper, for its voices."""

import re
import unicodedata
from collections.abc import Container, Iterator

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.espeak_library import check_language
from tensorflow_tts.text.frontends.base import Given
from tensorflow_tts.text.frontends.code_points import CodePointFrontend, is_arpabet
from tensorflow_tts.text.frontends.espeak_text import mend_minus
from tensorflow_tts.text.marks import GIVEN, is_letter, is_spoken, write_mark
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import END, PAD, SPACE, START, TokenWriter, Word

# Piper's names for our special tokens.
SPECIAL_NAMES = {"_": PAD, "^": START, "$": END, " ": SPACE}

# What Piper writes for the mark that ends a clause. Others, such as "…" and "。", leave nothing.
_TERMINATORS = {
    **dict.fromkeys(".۔።｡", "."),
    **dict.fromkeys("!‼", "!"),
    **dict.fromkeys("?؟፧⁇", "?"),
    **dict.fromkeys(",،՝፣､", ", "),
    **dict.fromkeys(":፥፦", ": "),
    **dict.fromkeys(";؛፤–—", "; "),
}
# With `w` for a letter and `.` for a mark: a word, and the marks before and after it.
_MARKED_WORD = re.compile(r"([. ]*)(w(?:\.*w)*)((?:[. ]*(?= |$))?)|[. ]+")
_MAX_MARKS = 6


class PiperLayout(CodePointFrontend):
    """Puts a blank after every symbol, and applies the voice's `symbol_map`."""

    opening = (START, PAD)
    blank = (PAD,)
    # Stress, length and each half of a diphthong are tokens.
    symbols_per_sound = 1.5
    # espeak-ng stresses a word differently before a curly quote and before a straight one.
    _keeps_quotes = True

    def __init__(self, settings: TextSettings) -> None:
        self._map = {key: tuple(value.split()) for key, value in settings.symbol_map.items() if key}
        self._map[" "] = (SPACE,)
        longest_first = sorted(self._map, key=len, reverse=True)
        self._symbol = re.compile("|".join([*map(re.escape, longest_first), "."]))
        super().__init__(settings)

    def _tokens(self, text: str) -> tuple[str, ...]:
        symbols = self._symbol.findall(unicodedata.normalize("NFD", text))
        return tuple(token for symbol in symbols for token in self._map.get(symbol, (symbol,)))


class PiperFrontend(PiperLayout):
    """The code points of espeak-ng's IPA, with the punctuation that ends each clause."""

    def __init__(self, settings: TextSettings) -> None:
        check_language(settings.language)
        super().__init__(settings)
        # espeak-ng writes a soft Russian r as "rɪ^", and Piper's voices learned that "^" as START.
        self._map["^"] = (START,)

    def ends_utterance(self, word: Word) -> bool:
        """Piper also starts anew after a quoted question or exclamation."""
        return word.punctuation[-1:] in ((".",), ("!",), ("?",))

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        for word in self._read_words(mend_minus(text, self.settings), given, writer):
            phonemes = word.sounds if word.given else self._tokens("".join(word.sounds))
            punctuation = self._tokens(_TERMINATORS.get(word.mark, ""))
            if phonemes:
                joined = word.joined or bool(word.mark)
                writer.words.append(Word(word.text, phonemes, punctuation, joined=joined))

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        if is_arpabet(spelling):
            raise TextError(f"{where} is in ARPAbet. This voice takes IPA, as in {{həˈləʊ}}.")
        return self._tokens(self._read_ipa(spelling, where))


class PiperTextFrontend(PiperLayout):
    """The code points of the text itself, for Piper's `phoneme_type: text`."""

    def is_optional(self, token: str) -> bool:
        """Punctuation and accents may be left out, but not letters, digits or signs."""
        char = token[0]
        return token == SPACE or not is_spoken(char) or unicodedata.combining(char) > 0

    def _separator(self, previous: Word) -> tuple[str, ...]:
        return (SPACE,)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        unprintable = [char for char in text if not char.isprintable() and char != GIVEN]
        for char in unprintable:
            write_mark(char, writer)
        text = text.translate(dict.fromkeys(map(ord, unprintable), " "))
        kinds = "".join("w" if c == GIVEN or is_spoken(c) else c if c == " " else "." for c in text)
        for match in _MARKED_WORD.finditer(kinds):
            if not match[2]:
                continue
            before, letters, after = (text[slice(*match.span(group))] for group in (1, 2, 3))
            name, phonemes = "", self._tokens(before.lstrip()[-_MAX_MARKS:])
            for index, part in enumerate(letters.split(GIVEN)):
                written, tokens = next(given) if index else ("", ())
                name, phonemes = name + written + part, phonemes + tokens + self._tokens(part)
            if phonemes:
                writer.words.append(Word(name, phonemes, self._tokens(after.rstrip()[:_MAX_MARKS])))

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        letters = re.sub(r"[\s'-]", "", content)
        return bool(letters) and all(map(is_letter, letters))

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        items = spelling.split()
        return self._tokens(("" if all(len(item) == 1 for item in items) else " ").join(items))
