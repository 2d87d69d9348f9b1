"""`check --listen`: finding wrong transcripts by comparing them with what a recogniser hears.

The two are compared as phones, through the corpus's own front end. So spelling, homophones and the
way that numbers are written do not count, and a name that is heard a little wrong counts little.
"""

import difflib
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tensorflow_tts.audio.reading import read_recording
from tensorflow_tts.core.errors import SettingsError, TextError
from tensorflow_tts.core.progress import progress
from tensorflow_tts.corpus.rows import Row
from tensorflow_tts.text.frontends import Frontend
from tensorflow_tts.text.settings import TextSettings

# A recogniser's own errors are short and scattered, and a wrong transcript's lie in one stretch.
# These are the shortest stretches that count, in phones, for a recogniser that seldom errs.
_LEAST_GAP, _LEAST_CHANGE = 4, 9
# With fewer of its phones matched than this, a text belongs to another clip.
_LEAST_AGREEMENT = 0.5
# One equal phone between two differences is chance.
_SHORTEST_MATCH = 2
# Stress and length, which depend on the words around and on how the recogniser divides them.
_PROSODY = str.maketrans("", "", "012ˈˌː")


@dataclass(frozen=True)
class Hearing:
    """What the recogniser made of a clip, and how that differs from the transcript.

    Attributes:
        text: What was heard.
        agreement: The share of all phones that match, from 0 to 1.
        unwritten: The longest stretch that was heard and not written, in phones.
        unspoken: The longest stretch that was written and not heard.
        changed: The longest stretch that differs in any way.
    """

    text: str
    agreement: float
    unwritten: int
    unspoken: int
    changed: int


def require_words(settings: TextSettings) -> None:
    """Refuse to listen to a corpus whose transcripts are not words."""
    if settings.frontend == "phonemes":
        raise SettingsError(
            "--listen compares words, and these transcripts are phonemes. Leave out --listen, or "
            "check the corpus's ordinary text without text.frontend=phonemes."
        )


def listen_to(
    rows: Sequence[Row],
    transcribe: Callable[[np.ndarray, int], str],
    frontend: Frontend,
    max_seconds: float,
) -> dict[str, Hearing]:
    """Transcribe each clip, and return the comparisons by id."""
    hearings = {}
    for row in progress(rows, desc="listen", unit="clip", delay=2):
        recording = read_recording(row.audio, max_seconds=max_seconds)
        heard = transcribe(recording.samples, recording.sample_rate)
        hearings[row.id] = compare(row.text, heard, frontend)
    return hearings


def compare(written: str, heard: str, frontend: Frontend) -> Hearing:
    """Align the phones of two texts, and measure their longest differences."""
    # A CTC model writes in capitals, which a front end could take for abbreviations.
    heard = heard.strip().lower() if heard.isupper() else heard.strip()
    ours, theirs = _phones(written, frontend), _phones(heard, frontend)
    *blocks, end = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    agreement = 2 * sum(block.size for block in blocks) / max(len(ours) + len(theirs), 1)
    # For each difference: the phones written, the phones heard, and the match that follows.
    gaps, a, b = [], 0, 0
    for block in [*(block for block in blocks if block.size >= _SHORTEST_MATCH), end]:
        gaps.append((block.a - a, block.b - b, block.size))
        a, b = block.a + block.size, block.b + block.size
    return Hearing(
        heard,
        agreement,
        unwritten=_longest_stretch([(said - wrote, same) for wrote, said, same in gaps]),
        unspoken=_longest_stretch([(wrote - said, same) for wrote, said, same in gaps]),
        changed=_longest_stretch([(max(wrote, said), same) for wrote, said, same in gaps]),
    )


def wrong_transcripts(hearings: Mapping[str, Hearing]) -> dict[str, str]:
    """Return the ids of the clips whose text is wrong, the worst first, each with how."""
    if not hearings:
        return {}
    # Noise, an accent or another language make the recogniser err more in every clip. The rise has
    # a bound, so that a corpus whose texts are all wrong does not excuse itself.
    gaps = [max(hearing.unwritten, hearing.unspoken) for hearing in hearings.values()]
    changes = [hearing.changed for hearing in hearings.values()]
    least_gap = _LEAST_GAP + min(statistics.median(gaps), _LEAST_GAP)
    least_change = _LEAST_CHANGE + min(statistics.median(changes), _LEAST_CHANGE)
    found = {}
    for name, hearing in sorted(hearings.items(), key=lambda item: item[1].agreement):
        lopsided = max(hearing.unwritten, hearing.unspoken) >= 0.8 * hearing.changed
        if hearing.agreement < _LEAST_AGREEMENT and hearing.changed >= least_gap and not lopsided:
            found[name] = "the clip says something else"
        elif hearing.unwritten >= max(least_gap, hearing.unspoken):
            found[name] = "the clip has words that the text lacks"
        elif hearing.unspoken >= least_gap:
            found[name] = "the text has words that the clip lacks"
        elif hearing.changed >= least_change:
            found[name] = "some words differ from the text"
    return found


def _phones(text: str, frontend: Frontend) -> list[str]:
    try:
        words = frontend.pronounce(text).words
    except TextError:
        # Only a heard text can be refused here, since the written one has passed validation.
        return []
    bare = (phone.translate(_PROSODY) for word in words for phone in word.phonemes)
    return [phone for phone in bare if phone]


def _longest_stretch(steps: Sequence[tuple[int, int]]) -> int:
    """Return the largest sum of neighbouring differences, less the matches between them."""
    best = run = 0
    for difference, match in steps:
        run = max(0, run + difference)
        best = max(best, run)
        run = max(0, run - match)
    return best
