"""The phones of CMUdict."""

from tensorflow_tts.text.tables import word_list

VOWELS = word_list("AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW")
CONSONANTS = word_list("B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH")
PHONES = tuple(sorted([vowel + stress for vowel in VOWELS for stress in "012"] + [*CONSONANTS]))


def explain(phone: str) -> str:
    """Return the end of an error message, which says why a phone is not in `PHONES`."""
    if phone in VOWELS:
        return (
            f"a vowel without its stress. Write {phone}1 (main stress), "
            f"{phone}2 (secondary) or {phone}0 (none)."
        )
    return (
        "which is not an ARPAbet phone. Write phones with spaces between them, as in HH AH0 L OW1. "
        f"The vowels, which end in 0, 1 or 2, are {' '.join(VOWELS)}; "
        f"the consonants are {' '.join(CONSONANTS)}."
    )
