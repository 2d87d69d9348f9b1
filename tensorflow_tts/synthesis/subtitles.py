"""SRT and WebVTT in the written words, written a sentence at a time."""

import contextlib
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.outputs import output_file
from tensorflow_tts.core.ownership import AUDIO_TAG, SRT_ENDING
from tensorflow_tts.synthesis.speech import TimedWord

# The usual limits of broadcast subtitles: two lines of 42 columns, for at most 7 seconds.
MAX_COLUMNS, MAX_SECONDS = 42, 7.0
# A brief cue stays on the screen for this long, unless the next one begins sooner.
_MIN_SECONDS = 1.0
_CLAUSE_END = re.compile(r"[,;:—–.!?，、；。][\"'”’)\s]*$")


class Cue(NamedTuple):
    """Written text, and the time in which it is said."""

    text: str
    start: float
    end: float


def check_subtitles_path(path: Path) -> None:
    """Refuse a name that is not that of a subtitle format."""
    if path.suffix.lower() not in (".srt", ".vtt"):
        raise InputError(f"{path} names no subtitle format. End it with .srt or .vtt.")


@contextlib.contextmanager
def subtitles_writer(path: Path | None) -> Iterator[Callable[[Iterable[TimedWord]], None]]:
    """Yield a function that adds words."""
    if path is None:
        yield lambda words: None
        return
    is_vtt = path.suffix.lower() == ".vtt"
    with (
        output_file(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
    ):
        sentence, waiting, count = list[TimedWord](), list[Cue](), 0

        def write(cue: Cue, next_start: float) -> None:
            nonlocal count
            count += 1
            # Where two cues meet they share one time, so that they never overlap.
            end = min(math.ceil(1000 * cue.end), math.floor(1000 * next_start))
            end = max(end, math.floor(1000 * min(cue.start + _MIN_SECONDS, next_start)))
            times = f"{_clock(math.floor(1000 * cue.start), is_vtt)} --> {_clock(end, is_vtt)}"
            file.write("\n\n" * (is_vtt or count > 1) + f"{count}\n{times}\n")
            file.write(_escape(cue.text, is_vtt))

        def add(words: Iterable[TimedWord]) -> None:
            for word in words:
                sentence.append(word)
                if word.ends_sentence:
                    waiting.extend(cut_into_cues(sentence))
                    sentence.clear()
                while len(waiting) > 1:
                    write(waiting.pop(0), waiting[0].start)

        file.write(f"WEBVTT\n\nNOTE {AUDIO_TAG}" if is_vtt else "")
        yield add
        for last in waiting:
            write(last, last.end + 0.001)
        file.write("\n" if is_vtt else SRT_ENDING)


def cut_into_cues(sentence: list[TimedWord]) -> list[Cue]:
    """Cut a sentence between written words, into cues that are within the limits."""
    words: list[Cue] = []
    for word in sentence:
        if words and not (word.written.strip() and words[-1].text.strip()):
            words[-1] = Cue(words[-1].text + word.written, words[-1].start, word.end)
        else:
            words.append(Cue(word.written, word.start, word.end))
    return [cue for cue in _cues(words) if cue.text]


def _cues(words: list[Cue]) -> Iterator[Cue]:
    start, end, columns = words[0].start, words[-1].end, _columns(_text(words))
    if len(words) == 1 or (columns <= MAX_COLUMNS and end - start <= MAX_SECONDS):
        yield Cue(_text(words), start, end)
        return
    if columns <= 2 * MAX_COLUMNS + 1 and end - start <= MAX_SECONDS:
        for cut in _best_cuts(words):
            lines = _text(words[:cut]), _text(words[cut:])
            if max(map(_columns, lines)) <= MAX_COLUMNS:
                yield Cue("\n".join(lines), start, end)
                return
    cut = _best_cuts(words)[0]
    yield from _cues(words[:cut])
    yield from _cues(words[cut:])


def _best_cuts(words: list[Cue]) -> list[int]:
    """Rank the places between words: near the middle, and above all after punctuation."""
    total, done, costs = sum(len(word.text) for word in words), 0, {}
    for cut, word in enumerate(words[:-1], 1):
        done += len(word.text)
        is_clause = _CLAUSE_END.search(word.text[-8:]) is not None
        costs[cut] = abs(done / total - 0.5) - 0.3 * is_clause + 0.2 * (word.text[-1] != " ")
    return sorted(costs, key=costs.__getitem__)


def _text(words: list[Cue]) -> str:
    text = " ".join("".join(word.text for word in words).split())
    return re.sub("[\0-\x1f\x7f-\x9f]", "", text)


def _columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def _escape(text: str, is_vtt: bool) -> str:
    if is_vtt:
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # SRT has no escapes, so what a player would obey is written with look-alikes.
    text = re.sub(r"<( */? *[A-Za-z][^<>]*)>", r"‹\1›", text).replace("-->", "→")
    return text.replace("{\\", "{＼")


def _clock(milliseconds: int, is_vtt: bool) -> str:
    seconds, part = divmod(milliseconds, 1000)
    mark = "." if is_vtt else ","
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}{part:03}"
