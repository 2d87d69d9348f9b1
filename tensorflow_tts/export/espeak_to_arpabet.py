"""Rules from espeak-ng's American IPA to the phones that CMUdict gives the same words."""

from importlib import resources

from tensorflow_tts.export.rules import RewriteRule
from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.english.nearest import nearest_phones
from tensorflow_tts.text.marks import PAUSES
from tensorflow_tts.text.tokens import END, SPACE, START

_STRESSES = {"ˈ": "1", "ˌ": "2", "": "0"}
_VOWELS = {
    "AA": "ɑ ɒ a", "AE": "æ", "AH": "ʌ ə ɐ", "AO": "ɔ o", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ e",
    "ER": "ɜ ɚ ɝ ɜːɹ ɚɹ", "EY": "eɪ", "IH": "ɪ ᵻ", "IY": "i", "OW": "oʊ əʊ", "OY": "ɔɪ",
    "UH": "ʊ", "UW": "u",
}  # fmt: skip
# espeak-ng writes a flap or a glottal stop only for a t.
_CONSONANTS = {
    "tʃ": "CH", "dʒ": "JH", "ɾ": "T", "ʔ": "T", "n\u0329": "AH0 N", "l\u0329": "AH0 L",
    "m\u0329": "AH0 M", "x": "K",
}  # fmt: skip
_PLAIN_CONSONANTS = "bdfɡghjklmnŋprɹsʃtθðvwzʒɫɬ"
_EDGES = frozenset((START, END, SPACE, *PAUSES))
# Where the two dictionaries mostly differ: what comes before, the sound, what comes after it.
_IN_CONTEXT = (
    ((), "ɪ", "ʲ", "IY0"),
    ((), "ᵻ", "ɾfznb", "AH0"),
    (_PLAIN_CONSONANTS, "ɪ", "ɾtdfl", "AH0"),
    (_EDGES, "ɛ", "kɡ", "IH0"),
    ((), "ʊ", "l", "AH0"),
    ((), "ˈæ", "ɹ", "EH1"),
    ((), "ˌɪ", "v", "IH0"),
    ((), "ˈɑː", "f", "AO1"),
    ((), "ˈiə", "ɹ", "IH1"),
    ((), "ɹɹ", (), "R"),
)


def arpabet_rules() -> list[RewriteRule]:
    """Return rules for the commonest words, and then for single sounds."""
    rules = _word_rules()
    rules += [
        RewriteRule(ipa, phones.split(), before, after)
        for before, ipa, after, phones in _IN_CONTEXT
    ]
    for vowel, spellings in _VOWELS.items():
        for mark, stress in _STRESSES.items():
            rules += [RewriteRule(mark + ipa, [vowel + stress]) for ipa in spellings.split()]
    rules += [RewriteRule(ipa, phones.split()) for ipa, phones in _CONSONANTS.items()]
    return rules + [RewriteRule(ipa, nearest_phones(ipa)) for ipa in _PLAIN_CONSONANTS]


def _word_rules() -> list[RewriteRule]:
    """espeak-ng weakens and joins short words. Our models learn to do that from their full form."""
    table = resources.files(__package__).joinpath("espeak_words.tsv").read_text("utf-8")
    rules = []
    for line in table.splitlines():
        words, _, spellings = line.partition("\t")
        phones = [phone for word in words.split() for phone in (SPACE, *(look_up(word) or ()))]
        # Newer versions end a word with a glide if a vowel follows.
        rules += [RewriteRule(ipa, phones[1:], _EDGES, _EDGES | {"ʲ"}) for ipa in spellings.split()]
    return rules
