"""Kokoro's spelling of phonemes, from ARPAbet and from espeak-ng's IPA.

It is IPA with stress directly before the vowel, and one letter for each diphthong and affricate.
"""

import re
from collections.abc import Sequence

from tensorflow_tts.text.english.arpabet import CONSONANTS, PHONES
from tensorflow_tts.text.ipa import ALL_VOWELS, STRESS_MARKS
from tensorflow_tts.text.tokens import Word

# The consonants not listed are their own letter.
_SYMBOLS = {
    "AA": "ɑ", "AE": "æ", "AH": "ʌ", "AH0": "ə", "AO": "ɔ", "AW": "W", "AY": "I", "EH": "ɛ",
    "ER": "ɜɹ", "ER0": "əɹ", "EY": "A", "IH": "ɪ", "IY": "i", "OW": "O", "OY": "Y", "UH": "ʊ",
    "UW": "u", "CH": "ʧ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "ʤ", "NG": "ŋ", "R": "ɹ",
    "SH": "ʃ", "TH": "θ", "Y": "j", "ZH": "ʒ",
}  # fmt: skip
_CONSONANTS = {_SYMBOLS.get(phone, phone.lower()): phone for phone in CONSONANTS}
# CMUdict stresses these words as if they stood alone. In a sentence they have none, or little.
_UNSTRESSED = re.compile(
    "am|are|as|at|be|been|by|can|could|do|does|for|from|had|has|have|he|her|his|if|in|is|it|its"
    "|it's|me|my|of|or|she|should|than|that|their|them|there|they|this|us|was|we|were|will|with"
    "|would|you|your"
)
_WEAK = re.compile("but|him|i|i'd|i'll|i'm|i've|into|not|on|our|so|some|these|those|we're|you're")
_BEFORE_CONSONANT = {"a": "ɐ", "an": "ɐn", "and": "ænd", "the": "ðə", "to": "tə", "was": "wʌz"}
_BEFORE_VOWEL = _BEFORE_CONSONANT | {"the": "ði", "to": "tʊ"}
_VOWEL = "[ɑæʌəɔWIɛɜAɪiOYʊu]"
# Among ARPAbet phones, this opens a token that is already in Kokoro's spelling.
_LITERAL = "/"

_MERGED = {
    "aɪ": "I", "aʊ": "W", "eɪ": "A", "oʊ": "O", "əʊ": "Q", "ɔɪ": "Y",
    "tʃ": "ʧ", "dʒ": "ʤ", "ts": "ʦ", "dz": "ʣ", "ss": "S",
}  # fmt: skip
_PAIR = re.compile("|".join(_MERGED))
# Each pattern and its replacement, in order.
_ENGLISH = {
    "ʦ": "ts", "ʣ": "dz", "S": "ss", "ɚ": "əɹ", "r": "ɹ", "[xç]": "k", "ɬ": "l", "[ʲ\u0303]": "",
    "(.)\u0329": r"ᵊ\1", r"(?<=\w)əl\b": "ᵊl", r"(?<=\w)ɐ|ɐ(?=\w\w)": "ə", "o": "ɔ",
}  # fmt: skip
_BRITISH = {"eə": "ɛː", "iə": "ɪə", "e": "ɛ", "æ": "a", "O": "Q", r"(?<=\w[^\Wˈˌ])ɪ\b": "i"}
_AMERICAN = {"ɜːɹ?": "ɜɹ", "ɪə": "iə", "e": "ɛ", "ː": "", "ɒ": "ɑ", "Q": "O", "ɾ": "T"}


def merge_pairs(ipa: str) -> str:
    """Write each diphthong and affricate as its one letter."""
    return _PAIR.sub(lambda match: _MERGED[match[0]], ipa)


def respell_english(symbols: str, *, british: bool) -> str:
    """Reduce merged IPA to the symbols that Kokoro learned for one kind of English."""
    for pattern, replacement in (_ENGLISH | (_BRITISH if british else _AMERICAN)).items():
        symbols = re.sub(pattern, replacement, symbols)
    return symbols


def as_phones(symbols: str) -> tuple[str, ...]:
    """Return Kokoro's symbols as phones that `spell_word` leaves as they are.

    A last consonant is in ARPAbet, so that the English rules can choose the ending to add to it.
    """
    last = _CONSONANTS.get(symbols[-1])
    return (_LITERAL + symbols[:-1], last) if last else (_LITERAL + symbols,)


def spell_word(text: str, phones: Sequence[str], following: str | None) -> str:
    """Return a word in Kokoro's symbols. `following` is the next phone, or None at a pause."""
    word, ends_phrase = text.lower(), following is None
    forms = _BEFORE_VOWEL if following and _is_vowel(following) else _BEFORE_CONSONANT
    # The letter A has the article's spelling but not its phone.
    if word in forms and not ends_phrase and tuple(phones) != ("EY1",):
        return forms[word]
    symbols = "".join(map(_spell_phone, phones))
    if not all(phone in PHONES for phone in phones):
        return symbols
    if _UNSTRESSED.fullmatch(word):
        symbols = symbols.replace("ˈ", "ˌ" if ends_phrase else "")
    elif _WEAK.fullmatch(word) and not ends_phrase:
        symbols = symbols.replace("ˈ", "ˌ")
    # American t is a flap before an unstressed vowel, and "-le" has a very short vowel.
    symbols = re.sub(f"(?<={_VOWEL})(ɹ?)t(?={_VOWEL})(?!ən)", r"\1T", symbols)
    return re.sub("(?<=.)əl(?=[zd]?$)", "ᵊl", symbols)


def spell_sentence(words: Sequence[Word]) -> list[str]:
    """Return each of the English front end's words in Kokoro's symbols."""
    spelled = []
    for index, word in enumerate(words, 1):
        ends_phrase = word.punctuation or index == len(words)
        following = None if ends_phrase else words[index].phonemes[0]
        spelled.append(spell_word(word.text, word.phonemes, following))
    if not any("ˈ" in symbols for symbols in spelled):
        # A sentence of weak words, such as "It is.", still has one main stress.
        return "ˈ".join("\n".join(spelled).rsplit("ˌ", 1)).splitlines()
    return spelled


def _spell_phone(phone: str) -> str:
    if phone.startswith(_LITERAL):
        return phone[1:]
    stress = STRESS_MARKS.get(phone[-1], "")
    return stress + _SYMBOLS.get(phone, _SYMBOLS.get(phone[:2], phone.lower()))


def _is_vowel(phone: str) -> bool:
    return re.match(f"[ˈˌ]?[{ALL_VOWELS}]", _spell_phone(phone)) is not None
