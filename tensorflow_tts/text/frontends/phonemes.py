"""Text that is already phonemes: symbols with spaces between them, or words in IPA."""

import re
import unicodedata
from collections.abc import Iterator

from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.ipa import VOWELS
from tensorflow_tts.text.marks import GIVEN, PAUSES, write_mark
from tensorflow_tts.text.tokens import SPACE, SPECIALS, TokenWriter

_WORD_BREAKS = frozenset(("|", "#", "/", "_", SPACE))
# A colon, `?` and `!` are sounds or length marks in SAMPA, so they pause only when alone.
_ATTACHED = ",.;，。"
_MARKERS = frozenset(("sil", "pau", "<sil>", "<unk>", *SPECIALS))

# The letters and marks that were made for IPA, and those that it took from European alphabets.
_IPA_ONLY = "\u0250-\u02ba\u02bd-\u02ff\u1d00-\u1d7f"
_IPA = re.compile(f"[{_IPA_ONLY}æðθŋøœβχ]")
_CONSONANT = rf"[^\W\d_ˈˌ{VOWELS}]"
# No single phoneme has a consonant before its vowel, except for a glide, as in `ju`.
_ONSET = re.compile(rf"(?![jwɥ]){_CONSONANT}[{VOWELS}]|\w[ˈˌ]\w")
_SYLLABLE = re.compile(rf"{_CONSONANT}[{VOWELS}]|[{VOWELS}]{_CONSONANT}")
_MODIFIERS = "\u02b0-\u02b8ːˑ˞ˠ-ˤ\u0300-\u035b\u035d-\u0360"
# A stress mark, a tone, or a letter with its modifiers and with what a tie bar joins to it.
_SYMBOL = re.compile(
    rf"[ˈˌ]|\d+|[˥-˩↑↓→↗↘]+|[^\W\d_](?:[\u035c\u0361].|[{_MODIFIERS}]|[:'](?=\w))*"
)
# A phone of ARPAbet or SAMPA, or a syllable of pinyin.
_ASCII_PHONEME = re.compile(r"[!-~]{1,2}|[A-Z]{2}[012]|[a-z]{1,6}[1-6]")


def looks_like_phonemes(text: str) -> bool:
    """Whether a text seems to be IPA, ARPAbet, SAMPA or pinyin, and not ordinary writing."""
    items = re.findall(r"[^\s{},.!?]+", text[:400])
    phonemes = sum(bool(_ASCII_PHONEME.fullmatch(item)) for item in items)
    is_ipa = re.search(f"[{_IPA_ONLY}]", text) is not None
    return is_ipa or (len(items) > 2 and phonemes >= 0.8 * len(items))


def has_ipa_words(text: str) -> bool:
    """Whether a text is IPA with spaces between its words, and not between its symbols."""
    if not _IPA.search(text) or not _WORD_BREAKS.isdisjoint(text.split()):
        return False
    plain = re.sub(f"[{_MODIFIERS}\u035c\u0361]", "", unicodedata.normalize("NFD", text))
    items = [item for item in plain.split() if re.search(r"\w", item) and item not in _MARKERS]
    syllables = sum(bool(_SYLLABLE.search(item)) for item in items)
    return any(map(_ONSET.search, items)) or 2 * syllables > len(items)


class PhonemesFrontend(Frontend):
    """Takes every item between spaces as a token, or splits words in IPA into their symbols."""

    strips_markup = False

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        write = self._write_ipa_words if has_ipa_words(text) else self._write_symbols
        write(text, given, writer)

    def _reads_language(self) -> bool:
        return False

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        return tuple(_SYMBOL.findall(spelling) if has_ipa_words(spelling) else spelling.split())

    def _write_ipa_words(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        # A full stop or a tie inside a word only divides or links its syllables.
        for word, mark in re.findall(rf"((?:{_SYMBOL.pattern}|(?<=\w)[.‿-](?=\w))+)|(\S)", text):
            if word:
                writer.word(word, _SYMBOL.findall(word))
            elif mark == GIVEN:
                writer.word(*next(given))
            else:
                write_mark(mark, writer)

    def _write_symbols(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        phonemes: list[str] = []

        def end_word() -> None:
            writer.word(" ".join(phonemes), phonemes)
            phonemes.clear()

        for item in re.findall(rf"{GIVEN}|[^\s{GIVEN}]+", text):
            sound = item.rstrip(_ATTACHED)
            if item == GIVEN:
                end_word()
                writer.word(*next(given))
            elif item in _WORD_BREAKS:
                end_word()
            elif item not in SPECIALS:
                if all(char in PAUSES for char in sound) or sound in SPECIALS:
                    sound = ""
                else:
                    phonemes.append(sound)
                for mark in filter(PAUSES.__contains__, item[len(sound) :]):
                    end_word()
                    writer.pause(PAUSES[mark])
        end_word()
