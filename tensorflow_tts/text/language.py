"""Language identification, to warn about text that is not in the expected language.

The detector is slow to load and takes foreign names for foreign text. So it is asked only when
the ordinary words of a text already look foreign.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.english.words import derive
from tensorflow_tts.text.tables import table, word_set

# The detector also knows many regional languages, which would split their neighbours' votes.
_NAMES = table(
    "af=Afrikaans, am=Amharic, ar=Arabic, az=Azerbaijani, be=Belarusian, bg=Bulgarian, bn=Bengali, "
    "ca=Catalan, cs=Czech, cy=Welsh, da=Danish, de=German, el=Greek, en=English, eo=Esperanto, "
    "es=Spanish, et=Estonian, eu=Basque, fa=Persian, fi=Finnish, fr=French, ga=Irish, gu=Gujarati, "
    "he=Hebrew, hi=Hindi, hr=Croatian, hu=Hungarian, hy=Armenian, id=Indonesian, is=Icelandic, "
    "it=Italian, ja=Japanese, ka=Georgian, kk=Kazakh, km=Khmer, kn=Kannada, ko=Korean, la=Latin, "
    "lo=Lao, lt=Lithuanian, lv=Latvian, mk=Macedonian, ml=Malayalam, mr=Marathi, mt=Maltese, "
    "my=Burmese, ne=Nepali, nl=Dutch, no=Norwegian, pa=Punjabi, pl=Polish, pt=Portuguese, "
    "ro=Romanian, ru=Russian, si=Sinhala, sk=Slovak, sl=Slovenian, sq=Albanian, sr=Serbian, "
    "sv=Swedish, sw=Swahili, ta=Tamil, te=Telugu, th=Thai, tl=Tagalog, tr=Turkish, uk=Ukrainian, "
    "ur=Urdu, uz=Uzbek, vi=Vietnamese, zh=Chinese"
)
# espeak-ng's codes, where they differ from the detector's.
_ALIASES = table("cmn=zh, nb=no")

# The dictionary cannot tell that these are foreign, since CMUdict lists many as surnames.
_COMMON_WORDS = {
    "en": word_set(
        "the of and to that it is was he she you they we his her with for as on at by be this had "
        "have has not are but from or were which their there what would been will my your our its "
        "a an i in me no so do can who how some please"
    ),
    "de": word_set(
        "der die das und ist nicht ein eine ich du sie er es wir ihr zu mit auf von dem den des im "
        "sich auch wie sind bei aus aber noch sehr mein bitte wo wer hier bin hast habe in an so"
    ),
    "es": word_set(
        "el la los las de del y es un una que en por para con se su lo al muy como pero mi tu yo "
        "te le esta este hola buenos buenas gracias mucho tengo donde a no me"
    ),
    "fr": word_set(
        "le la les des du de et est un une je tu il elle nous vous que qui pas dans sur avec ce "
        "au aux ne sont mais mon ma tout suis c'est bonjour merci bien en a on me"
    ),
    "it": word_set(
        "il la le lo gli di del della che un una con non sono si nel questo molto anche ma mi io "
        "da e ciao grazie a i in"
    ),
    "nl": word_set("de het een en van ik je niet dat zijn op te voor ze er maar ook naar is in we"),
    "pt": word_set("os de da dos que um uma em para com se na por mais muito eu o e a as do no"),
}
_ANY_COMMON_WORD = frozenset().union(*_COMMON_WORDS.values())

_SENTENCE_END = re.compile(r"[.!?:\n]")
# In a script without spaces, each character counts as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+(?:'[^\W\d_]+)*")
_NAME_PARTICLES = word_set("van von der den de del della di da das dos du la le las los el al y")

# Foreign words must reach this number, this share of all words, and this multiple of the
# expected language's common words.
_MIN_FOREIGN_WORDS, _MIN_FOREIGN_SHARE, _FOREIGN_PER_NATIVE = 2, 0.3, 1.5
# How sure the detector must be, and how many times likelier than the expected language.
_MIN_PROBABILITY, _MIN_ODDS = 0.3, 50


@dataclass(frozen=True)
class Language:
    """A language's ISO 639 code and its name in English."""

    code: str
    name: str


def find_language(code: str) -> Language | None:
    """Return the language of a code such as `de` or `en_US`, if the detector knows it."""
    primary = re.split("[-_]", code.strip().lower())[0]
    primary = _ALIASES.get(primary, primary)
    return Language(primary, _NAMES[primary]) if primary in _NAMES else None


def other_language(text: str, expected: str = "en") -> Language | None:
    """Return the language of a text if it is clearly not the expected one.

    Only positive evidence counts, so names, loanwords and made-up words pass.

    Args:
        text: A sentence, or a sample of many with one on each line.
        expected: A language code. Any text passes for one that the detector does not know.
    """
    own = find_language(expected)
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    if own is None or not _looks_foreign(list(_ordinary_words(text)), own.code):
        return None
    ranking = _detector().rank(text)
    code, probability = ranking[0]
    if probability < max(_MIN_PROBABILITY, _MIN_ODDS * dict(ranking)[own.code]):
        return None
    return find_language(code)


def _ordinary_words(text: str) -> Iterator[str]:
    """Yield in lower case the words that are not names or parts of names."""
    for sentence in _SENTENCE_END.split(text):
        words = _WORD.findall(sentence.lower() if sentence.isupper() else sentence)
        for index, word in enumerate(words):
            if not _is_name(words, index):
                yield word.lower()


def _is_name(words: list[str], index: int) -> bool:
    word = words[index]
    if not word[0].isupper():
        return _is_name_particle(words, index)
    if index or all(other[0].isupper() for other in words):
        return True
    # The capital that opens a sentence says nothing, unless another follows it.
    return words[1][0].isupper() and word.lower() not in _ANY_COMMON_WORD


def _is_name_particle(words: list[str], index: int) -> bool:
    """Whether a word joins the parts of a name, as in "Ludwig van Beethoven"."""
    if words[index] not in _NAME_PARTICLES:
        return False
    before = [word for word in words[max(0, index - 2) : index] if word not in _NAME_PARTICLES]
    after = [word for word in words[index + 1 : index + 3] if word not in _NAME_PARTICLES]
    return bool(before and after) and before[-1][0].isupper() and after[0][0].isupper()


def _looks_foreign(words: list[str], code: str) -> bool:
    common = _COMMON_WORDS.get(code, frozenset())
    foreign = sum(_foreignness(word, code) for word in words if word not in common)
    native = sum(word in common for word in words)
    return foreign >= max(
        _MIN_FOREIGN_WORDS, _MIN_FOREIGN_SHARE * len(words), _FOREIGN_PER_NATIVE * native
    )


def _foreignness(word: str, code: str) -> float:
    """Return 1 for a sign of another language, and half of that for a loanword such as "café"."""
    if word in _ANY_COMMON_WORD:
        return 1
    if code != "en" or derive(word, look_up):
        return 0
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return 0.5 if len(word) > 1 and look_up(unaccented) else 1


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages(list(_NAMES))
    return detector
