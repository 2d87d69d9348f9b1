"""Chinese characters for the Baker voices: an initial and a toned final for each."""

import re
from collections.abc import Iterator, Mapping, Sequence

from tensorflow_tts.text.legacy.datasets import NO_INITIAL, PINYIN_FINALS, PINYIN_INITIALS
from tensorflow_tts.text.legacy.extras import extra
from tensorflow_tts.text.tables import table

SILENCE = "sil"
_JOIN, _SENTENCE_END = "#0", "#4"
_ITEM = re.compile(r"(?P<characters>[\u3007\u3400-\u9fff]+)|#[0-3]|.", re.S)
# Pinyin shortens these finals, and respells the rest when they begin a syllable.
_SHORTENED = table("iu=iou, ui=uei, un=uen, ue=ve")
_WHOLE = table("n|ng=en, yo=iou")


def split_syllable(syllable: str) -> tuple[str, str] | None:
    """Return the initial and the full final of toneless pinyin, if the table has them."""
    initial = max(
        (each for each in PINYIN_INITIALS if syllable.startswith(each)), key=len, default=""
    )
    final = syllable.removeprefix(initial)
    if syllable in _WHOLE:
        initial, final = "", _WHOLE[syllable]
    elif not initial:
        final = re.sub("^wu?", "u", re.sub("^yi?", "i", re.sub("^yu", "v", final)))
    elif initial in ("j", "q", "x"):
        final = re.sub("^u", "v", final)
    elif final == "i" and initial[0] in "zcsr":
        final = "ii" if initial in ("z", "c", "s") else "iii"
    final = _SHORTENED.get(final, final)
    return (initial or NO_INITIAL, final) if final in PINYIN_FINALS else None


def read_characters(
    text: str, lost: list[str], syllables: Mapping[str, Sequence[str]] | None = None
) -> list[tuple[str, list[str]]]:
    """Return each character and its symbols, with the prosody marks that follow it.

    Args:
        text: Characters, among which `#1` to `#3` mark breaks of rising strength.
        lost: Collects every other character.
        syllables: Initials and finals that replace those of `split_syllable`.
    """
    words: list[tuple[str, list[str]]] = []
    early: list[str] = []
    marked = False
    for written, pinyin in _items(text):
        parts = (syllables or {}).get(pinyin[:-1]) or split_syllable(pinyin[:-1])
        if parts:
            words.append((written, [*early, parts[0], parts[1] + pinyin[-1], _JOIN]))
            early, marked = [], True
        elif len(written) == 2:
            symbols = words[-1][1] if words else early
            # A mark right after a character takes the place of its `#0`.
            del symbols[len(symbols) - marked :]
            symbols.append(written)
            marked = False
        else:
            lost.append(written)
            marked = False
    if words and words[-1][1][-1] == _JOIN:
        words[-1][1].pop()
    return words


def _items(text: str) -> Iterator[tuple[str, str]]:
    """Yield each character or mark with its pinyin and tone, or with nothing."""
    pypinyin = extra("pypinyin", "chinese")
    options = {"style": pypinyin.Style.TONE3, "neutral_tone_with_five": True}
    for match in _ITEM.finditer(text.replace(_SENTENCE_END, "")):
        if match["characters"]:
            readings = pypinyin.lazy_pinyin(match[0], errors=lambda run: [""] * len(run), **options)
            yield from zip(match[0], readings, strict=True)
        else:
            yield match[0], ""
