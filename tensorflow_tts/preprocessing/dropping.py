"""Taking clips out of a finished dump."""

import dataclasses
from collections.abc import Collection

from tensorflow_tts.preprocessing.normalization import normalize_dump
from tensorflow_tts.store import dump_writing as files
from tensorflow_tts.store.dump import ARRAYS, Dump


def drop_clips(dump: Dump, ids: Collection[str]) -> Dump:
    """Return the dump without some clips, and with the statistics of the rest.

    The next `preprocess` into the folder brings them back.
    """
    clips = [clip for clip in dump.clips if clip.id not in ids]
    with files.unfinished(dump.path):
        normalize_dump(dump.path, clips, dump.info.features)
        # Predicted mels belong to the statistics as they were.
        files.remove_stale(dump.path, clips, set(ARRAYS) - {"predicted_mel"})
        files.write_manifest(dump.path, clips)
        files.write_info(dump.path, dataclasses.replace(dump.info, has_predicted_mels=False))
    return Dump.open(dump.path)
