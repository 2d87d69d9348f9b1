"""The front end that gives the ids of Kokoro-82M, in the language of each of its speakers."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from tensorflow_tts.core.errors import StoredError, VoiceError
from tensorflow_tts.text.espeak_library import check_language
from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.frontends.code_points import CodePointFrontend, is_arpabet
from tensorflow_tts.text.frontends.english import EnglishFrontend
from tensorflow_tts.text.frontends.espeak_text import normalize_for_espeak
from tensorflow_tts.text.frontends.kokoro_spelling import (
    as_phones,
    merge_pairs,
    respell_english,
    spell_sentence,
    spell_word,
)
from tensorflow_tts.text.marks import PAUSES
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import number_symbols
from tensorflow_tts.text.tokens import PAD, SPACE, TokenWriter, Word

# By the first letter of a speaker's name.
LANGUAGES = {"a": "en-us", "b": "en-gb", "e": "es", "f": "fr", "h": "hi", "i": "it", "p": "pt-br"}
UNSUPPORTED_LANGUAGES = {"j": "Japanese", "z": "Mandarin"}

# A name such as `af_heart`, alone or at the start of a blend.
_SPEAKER = re.compile(r"\s*(([a-z])[fm]_\w+)")
_MARKS = PAUSES | {mark: mark for mark in ";:—…"} | {"–": "—"}


def kokoro_symbols(vocab: dict[str, int], rows: int) -> tuple[str, ...]:
    """Return the symbol table of a model with `rows` symbols, from its `tokenizer.json`."""
    names = {"$": PAD, " ": SPACE}
    ids = {names.get(symbol, symbol): row for symbol, row in vocab.items()}
    valid = all(isinstance(row, int) and 0 <= row < rows for row in ids.values())
    valid = valid and ids.setdefault(PAD, 0) == 0 and SPACE in ids
    if not valid or len(set(ids.values())) < len(ids):
        raise StoredError(
            f"The vocabulary in tokenizer.json does not fit a Kokoro model of {rows} symbols. "
            "Use the file that came with the model."
        )
    return number_symbols(ids, rows)


class KokoroFrontend(CodePointFrontend, EnglishFrontend):
    """Respells our own phones for American English, and espeak-ng's for any other language."""

    symbols = None  # type: ignore[assignment]
    opening = closing = (PAD,)

    def __init__(self, settings: TextSettings) -> None:
        self._is_american = settings.is_american
        if not self._is_american:
            check_language(settings.language)
        Frontend.__init__(self, settings)

    def for_speaker(self, name: str) -> Frontend:
        """Follow the first letter of a Kokoro name. Other speakers have the model's language."""
        found = _SPEAKER.match(name)
        if found and found[2] in UNSUPPORTED_LANGUAGES:
            raise VoiceError(
                f"{found[1]} speaks {UNSUPPORTED_LANGUAGES[found[2]]}, for which this package has "
                "no phonemes. Choose a speaker whose name begins with one of "
                f"{', '.join(f'{letter} ({code})' for letter, code in LANGUAGES.items())}."
            )
        own = "en-us" if self._is_american else self.settings.language_code
        language = LANGUAGES.get(found[2], own) if found else own
        if language == own:
            return self
        # The voice's own lexicon was written for the model's language.
        return KokoroFrontend(replace(self.settings, language=language, lexicon={}))

    def _separator(self, previous: Word) -> tuple[str, ...]:
        return (SPACE,)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        if self._is_american:
            EnglishFrontend._write(self, text, given, writer)
            # A word without its text keeps the user's phones, even if it is "the".
            words = [w._replace(text="") if self._lexicon.get(w.text) else w for w in writer.words]
            for index, symbols in enumerate(spell_sentence(words)):
                writer.words[index] = writer.words[index]._replace(phonemes=_tokens(symbols))
            return
        text, given = normalize_for_espeak(text, given, self.settings, writer.removed, ("ˈ", "A"))
        for word in self._read_words(text, given, writer):
            # Only the two halves of one phoneme are merged.
            merged = " ".join("".join(map(merge_pairs, word.sounds)).split())
            if phonemes := word.sounds if word.given else _tokens(self._respell(merged)):
                punctuation = tuple(_MARKS.get(word.mark, ""))
                # Kokoro learned English from a dictionary, in which "of the" is two words.
                joined = word.joined and not self.settings.is_english
                writer.words.append(Word(word.text, phonemes, punctuation, joined=joined))

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        if is_arpabet(spelling):
            phones = EnglishFrontend._parse(self, spelling, where)
            return phones if self._is_american else _tokens(spell_word("", phones, None))
        symbols = self._respell(merge_pairs(self._read_ipa(spelling, where)))
        return as_phones(symbols) if self._is_american else _tokens(symbols)

    def _respell(self, symbols: str) -> str:
        symbols = unicodedata.normalize("NFD", symbols.replace("-", "")).replace("c\u0327", "ç")
        if self.settings.is_english:
            return respell_english(symbols, british=not self._is_american)
        return symbols


def _tokens(symbols: str) -> tuple[str, ...]:
    return tuple(SPACE if symbol == " " else symbol for symbol in symbols)
