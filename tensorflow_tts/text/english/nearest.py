"""The English phones nearest to an IPA symbol or a letter, from which a new language can start."""

import unicodedata

from tensorflow_tts.text.english.arpabet import VOWELS
from tensorflow_tts.text.tokens import SPACE

# Each entry's characters are IPA, or Latin, Cyrillic and Greek letters with their commonest sound.
_SOUNDS = {
    "AA": "aɑɒɶаα", "AE": "æ", "AH": "əʌɐɘɤъ", "AO": "ɔ", "EH": "ɛэε", "ER": "ɜɚɝɞøœɵ",
    "EY": "eе", "IH": "ɪɨᵻʏıы", "IY": "iиіιηυ", "OW": "oоοω", "UH": "ʊɯ", "UW": "uʉу",
    "IY UW": "y", "Y AA": "я", "Y UW": "ю", "Y EH": "є",
    "B": "bɓʙб", "CH": "ʧч", "D": "dɖɗɾɽд", "DH": "ðδ", "F": "fɸфφ", "G": "gɡɢɟɠгґ",
    "G HH": "ɣγ", "HH": "hɦħʕʔ", "HH K": "xχх", "HH SH": "ç", "JH": "ʤџђ", "K": "kcqкκ",
    "K S": "ξ", "L": "lɫɭʎɬłлλљ", "M": "mɱмμ", "N": "nɲɳнνњ", "NG": "ŋɴ", "P": "pпπ",
    "P S": "ψ", "R": "rɹɻʁʀрρ", "S": "sßсσς", "SH": "ʃʂɕɧшщ", "T": "tʈтτ", "T S": "ʦц",
    "TH": "θþ", "V": "vʋβв", "W": "wʍɥɰ", "Y": "jʝйьј", "Z": "zзζ", "ZH": "ʒʐʑж",
}  # fmt: skip
_PHONES = {char: phones.split() for phones, chars in _SOUNDS.items() for char in chars}
# English has these pairs as single phones.
_PAIRS = {
    "aɪ": "AY", "ɑɪ": "AY", "aʊ": "AW", "ɑʊ": "AW", "ʌʊ": "AW", "ɔɪ": "OY", "eɪ": "EY",
    "oʊ": "OW", "əʊ": "OW", "tʃ": "CH", "tɕ": "CH", "dʒ": "JH", "dʑ": "JH",
}  # fmt: skip
_STRESS_MARKS = ("ˈ", "ˌ")


def nearest_phones(symbol: str) -> list[str]:
    """Return the symbols of the English front end whose average best stands in for another one.

    Accents, length and other modifiers are passed over. The list is empty if nothing is near.
    """
    if symbol in _STRESS_MARKS:
        # Like a word boundary, a stress mark has no sound of its own.
        return [SPACE]
    plain = "".join(
        char if char in _PHONES else unicodedata.normalize("NFD", char)[0] for char in symbol
    )
    if plain[:2] in _PAIRS:
        phones = [_PAIRS[plain[:2]]]
    else:
        phones = [phone for char in plain for phone in _PHONES.get(char, ())]
    stress = "0" if plain[:1] in "əɐɚ" and len(phones) == 1 and phones != ["OW"] else "1"
    return [phone + stress if phone in VOWELS else phone for phone in phones]
