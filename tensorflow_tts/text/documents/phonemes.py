"""SSML's `phoneme`: IPA or ARPAbet, respelled in the symbols that a voice has."""

import re
import unicodedata

from tensorflow_tts.text.english.arpabet import CONSONANTS, PHONES, VOWELS
from tensorflow_tts.text.english.nearest import nearest_phones
from tensorflow_tts.text.ipa import ALL_VOWELS, STRESS_MARKS, standard_ipa, stress_before_vowel
from tensorflow_tts.text.symbols import SymbolTable

# As espeak-ng writes American English. The consonants not listed are their own letter.
_IPA = {
    "AA": "ɑː", "AE": "æ", "AH": "ʌ", "AH0": "ə", "AO": "ɔː", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ",
    "ER": "ɜː", "ER0": "ɚ", "EY": "eɪ", "IH": "ɪ", "IY": "iː", "IY0": "i", "OW": "oʊ", "OY": "ɔɪ",
    "UH": "ʊ", "UW": "uː", "CH": "tʃ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "dʒ", "NG": "ŋ",
    "R": "ɹ", "SH": "ʃ", "TH": "θ", "Y": "j", "ZH": "ʒ",
}  # fmt: skip
# English has one phone for each of the pairs. Any other sound is one letter.
_SOUND = re.compile(rf"[aɑɔe]ɪ|[aɑʌoə]ʊ|tʃ|dʒ|ɜː?[rɹ]|ə[rɹ](?![{ALL_VOWELS}ˈˌ])|eː|.")


def respell(alphabet: str, spelling: str, frontend: str, table: SymbolTable) -> str | None:
    """Return a pronunciation in braces, or None if it is invalid or the voice has no such sounds.

    Args:
        alphabet: `ipa`; anything else is ARPAbet.
        spelling: The pronunciation in that alphabet.
        frontend: The name of the voice's front end.
        table: The voice's symbols.
    """
    if alphabet == "ipa":
        ipa = " ".join(re.sub("[{}-]", "", standard_ipa(spelling)).split())
        phones = _to_arpabet(ipa)
    else:
        phones = _read_arpabet(spelling)
        ipa = "".join(map(to_ipa, phones))
    if not re.search(r"[^\W\d_ˈˌː]", ipa):
        return None
    if frontend in ("piper", "kokoro"):
        return f"{{/{re.sub('[,.!?<>]', '', ipa)}/}}"
    if "AH0" in table or "@AH0" in table:
        tokens = phones
    else:
        tokens = _to_symbols(ipa, table) if frontend in ("espeak", "phonemes") else []
    return f"{{{' '.join(tokens)}}}" if tokens else None


def _read_arpabet(spelling: str) -> list[str]:
    phones = spelling.upper().replace(".", " ").split()
    return _with_stress(phones) if {*PHONES, *VOWELS}.issuperset(phones) else []


def _with_stress(phones: list[str]) -> list[str]:
    """Give a digit to each vowel that has none. With no main stress, the first full one gets it."""
    bare = [index for index, phone in enumerate(phones) if phone in VOWELS]
    has_main = any(phone.endswith("1") for phone in phones)
    main = None if has_main else min(bare, key=lambda i: phones[i] == "AH", default=None)
    return [
        phone + str(int(index == main)) if phone in VOWELS else phone
        for index, phone in enumerate(phones)
    ]


def to_ipa(phone: str) -> str:
    """Return an ARPAbet phone as espeak-ng writes it."""
    return STRESS_MARKS.get(phone[-1], "") + _IPA.get(phone, _IPA.get(phone[:2], phone.lower()))


def _to_arpabet(ipa: str) -> list[str]:
    phones, stress = [], ""
    for sound in _SOUND.findall(re.sub("(.)\u0329", r"ə\1", ipa).replace("ᵊ", "ə")):
        if sound in "ˈˌ":
            stress = "1" if sound == "ˈ" else "2"
        elif phone := _nearest(sound):
            if phone not in CONSONANTS:
                phone, stress = phone + (stress or ("0" if sound in "əɚ" else "")), ""
            phones.append(phone)
        elif unicodedata.category(sound[0]) in ("Ll", "Lu", "Lo"):
            return []
    return _with_stress(phones)


def _nearest(sound: str) -> str:
    """Return the one English phone that is nearest to a sound, without its stress."""
    if sound[-1] in "rɹ" and len(sound) > 1:
        return "ER"
    # Dictionaries write the vowel of "bed" as a plain e.
    return "EH" if sound == "e" else "".join(nearest_phones(sound)[-1:]).rstrip("012")


def _to_symbols(ipa: str, table: SymbolTable) -> list[str]:
    """Take the longest symbol at each place, or else one that is near the same English phone."""
    ipa = stress_before_vowel(re.sub(r"[\s,.!?]", "", ipa))
    sounds = sorted((s for s in table.symbols if not s.startswith("<")), key=len, reverse=True)
    by_phone = {_nearest(each): each for each in sounds}
    known = "|".join(map(re.escape, sounds))
    tokens = []
    for symbol in re.findall(f"{known}|.", ipa):
        if symbol in table:
            tokens.append(symbol)
        elif unicodedata.category(symbol) in ("Ll", "Lu", "Lo"):
            if not (phone := _nearest(symbol)) or phone not in by_phone:
                return []
            tokens.append(by_phone[phone])
    return tokens
