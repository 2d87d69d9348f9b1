"""Which clips are held out for validation."""

import hashlib
from collections import Counter
from collections.abc import Mapping

# More would slow every validation without making its losses much surer.
MAX_VALID_CLIPS = 100


def held_out(speakers: Mapping[str, str], fraction: float) -> set[str]:
    """Choose the validation clips, given the speaker of each clip id.

    Clips are taken in the order of a hash of their ids, so the choice does not depend on the order
    of rows and changes little as a corpus grows. A speaker keeps at least half of their clips.
    """
    wanted = min(MAX_VALID_CLIPS, max(1, round(fraction * len(speakers)))) if fraction else 0
    spare = {speaker: count // 2 for speaker, count in Counter(speakers.values()).items()}
    chosen: set[str] = set()
    for clip_id in sorted(speakers, key=lambda name: hashlib.sha256(name.encode()).digest()):
        if len(chosen) < wanted and spare[speakers[clip_id]]:
            spare[speakers[clip_id]] -= 1
            chosen.add(clip_id)
    return chosen
