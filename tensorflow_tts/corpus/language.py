"""Noticing that a corpus is not in English before hours are spent on training it as English."""

import collections
import re
import unicodedata
from collections.abc import Sequence

_SAMPLE_ROWS = 500
_WORD = re.compile(r"[^\W\d_]+")

_SCRIPTS = {
    "HANGUL": "ko",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "GREEK": "el",
    "ARABIC": "ar",
    "HEBREW": "he",
    "DEVANAGARI": "hi",
    "THAI": "th",
}
_ENGLISH = (
    "the of and to that it is was he she you they we his her with for as on at by be this had "
    "have not are but from or were which their there what would been will my your our has i a in"
)
# Common words of other languages in Latin script, less those that are common in English too.
_COMMON_WORDS = {
    "de": "der die das und ist nicht ein eine einen ich sie er es wir ihr zu mit auf für von dem "
    "den sich auch wie im sind wird nach bei aus aber noch heute sehr guten ihnen mein bitte",
    "fr": "le la les des du de et est un une je il elle nous vous que qui pas dans sur avec ce "
    "cette au aux ne sont mais très bonjour",
    "es": "el la los las de del y es un una que en por para con se su lo al muy está como pero",
    "it": "il la le gli di del della che è un una per con non sono si nel questo molto anche ma",
    "pt": "os de da dos que não um uma é em para com se na por mais muito está você eu",
    "nl": "de het een en van ik je niet dat zijn op te voor ze er maar ook naar wij",
    "pl": "nie się na jest że w z jak co ale tak po od jego czy dla",
    "sv": "och att det är en ett jag inte på som av för med har den",
    "id": "yang dan di ini itu dengan untuk tidak dari saya ke akan ada",
}


def main_script(text: str) -> str:
    """Return the script of most of a text's letters, as Unicode names it: `LATIN`, `HANGUL`."""
    scripts: collections.Counter[str] = collections.Counter()
    for character, count in collections.Counter(unicodedata.normalize("NFKC", text)).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "OTHER").split()[0]] += count
    # Japanese has more Chinese characters than kana at times, but Chinese has no kana.
    if 5 * scripts["HIRAGANA"] > scripts["CJK"]:
        scripts["HIRAGANA"] += scripts.pop("CJK", 0)
    return max(scripts, key=scripts.__getitem__, default="LATIN")


def other_language(texts: Sequence[str]) -> tuple[str, str | None] | None:
    """Return the evidence and a likely code, if most of the texts are plainly not English.

    Only positive evidence counts. Lists of names, digits or made-up words pass as English.
    """
    sample = [text[:500] for text in texts[:: max(1, len(texts) // _SAMPLE_ROWS)]]
    sample = [unicodedata.normalize("NFC", text).lower() for text in sample if _WORD.search(text)]
    scripts = [script for script in map(main_script, sample) if script != "LATIN"]
    if 2 * len(scripts) > len(sample):
        script = collections.Counter(scripts).most_common(1)[0][0]
        name = "Chinese" if script == "CJK" else script.title()
        return f"it is written in {name} script", _SCRIPTS.get(script)

    english = set(_ENGLISH.split())
    common = {code: set(words.split()) for code, words in _COMMON_WORDS.items()}
    foreign = set().union(*common.values())
    signs: collections.Counter[str] = collections.Counter()
    foreign_rows = english_words = 0
    for text in sample:
        words = _WORD.findall(text)
        odd = [word for word in words if word in foreign or not word.isascii()]
        plain = sum(word in english for word in words)
        signs.update(odd)
        foreign_rows += len(odd) > plain
        english_words += plain
    if 2 * foreign_rows <= len(sample) or len(signs) < 3 or signs.total() < 2 * english_words:
        return None
    votes = {code: sum(signs[word] for word in words) for code, words in common.items()}
    code = max(votes, key=votes.__getitem__)
    examples = ", ".join(repr(word[:30]) for word, _ in signs.most_common(3))
    return f"it has words such as {examples}", code if 2 * votes[code] > signs.total() else None
