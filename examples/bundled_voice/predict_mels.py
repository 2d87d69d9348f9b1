"""Add the acoustic model's mels to the vocoder's dump, as `tensorflow-tts extract mels` would.

The real people have no transcripts, so they keep their own mels. The vocoder then learns to make
up for the acoustic model's faults, and still resynthesises recordings.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from tensorflow_tts.core.progress import progress
from tensorflow_tts.store.dump import Dump, array_name
from tensorflow_tts.store.dump_writing import store_array, write_info
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.trainers.teacher_forcing import Teacher


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("acoustic", type=Path)
    parser.add_argument("dump", type=Path)
    args = parser.parse_args()

    dump, speakers = Dump.open(args.dump), StoredModel.open(args.acoustic).spec.speakers
    known = replace(dump, clips=tuple(clip for clip in dump.clips if clip.speaker in speakers))
    model = Teacher(args.acoustic, known, own_durations=True)
    for clip in progress(dump.clips, desc="mels", unit="clip"):
        mel = model.follow(clip).mel if clip.speaker in speakers else dump.load(clip, "mel")
        store_array(dump.path / array_name(clip.split, clip.id, "predicted_mel"), mel)
    write_info(dump.path, replace(dump.info, has_predicted_mels=True))


if __name__ == "__main__":
    main()
