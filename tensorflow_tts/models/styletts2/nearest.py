"""Starting a new speaker from the known one who is most like them."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.models.styletts2.model import StyleTTS2
from tensorflow_tts.models.styletts2.predictors import UNVOICED
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.trainers.base import Batch

log = logging.getLogger(__name__)

# The generator is costly, so only the few voices of the nearest pitch are heard, on a few clips.
_SHORTLIST, _PITCH_TOKENS = 8, 32
_PITCH_CLIPS, _HEARD_CLIPS = 16, 3

# How badly a known speaker's style rebuilds the audio of a batch.
Distance = Callable[[Batch, int], float]


def start_from_nearest(
    model: StyleTTS2, batches: Batches, new_speakers: Sequence[str], distance: Distance
) -> None:
    """Give each new speaker who has clips the style of the nearest known speaker."""
    names = model.spec.speakers
    known = [row for row, name in enumerate(names) if name not in new_speakers]
    if model.speakers.table is None or len(known) < 2:
        return
    frontend = make_frontend(model.spec.text)
    known = [row for row in known if _shares_language(frontend, names[row])] or known
    for name in new_speakers:
        if clips := _clips_of(batches, names.index(name)):
            shortlist = _nearest_in_pitch(model, clips, known)
            heard = clips[:_HEARD_CLIPS]
            nearest = min(shortlist, key=lambda row: sum(distance(clip, row) for clip in heard))
            log.info("%s starts from the style of %s, the nearest voice.", name, names[nearest])
            for table in (model.speakers.table, model.speakers.by_length):
                if table is not None:
                    rows = table.rows.numpy()
                    rows[names.index(name)] = rows[nearest]
                    table.rows.assign(rows)


def _shares_language(frontend: Frontend, speaker: str) -> bool:
    """A voice of another language would bring its accent."""
    try:
        return frontend.for_speaker(speaker) is frontend
    except InputError:
        return False


def _clips_of(batches: Batches, speaker: int) -> list[Batch]:
    """Return some of a speaker's clips as batches of one, the shortest first."""
    clips = []
    for element in batches.once():
        for row in np.flatnonzero(element.arrays["speaker"] == speaker):
            clips.append(
                Batch(**{key: each[row : row + 1] for key, each in element.arrays.items()})
            )
        if len(clips) >= _PITCH_CLIPS:
            break
    return sorted(clips, key=lambda clip: int(clip.mel_lengths[0]))


def _nearest_in_pitch(model: StyleTTS2, clips: list[Batch], known: list[int]) -> list[int]:
    if len(known) <= _SHORTLIST:
        return known
    ids = tf.tile(clips[0].ids[:, :_PITCH_TOKENS], [len(known), 1])
    _, prosodic = tf.split(model.speaker_style(tf.constant(known), model.token_mask(ids)), 2, -1)
    prosody = model.predict_prosody(ids, prosodic, tf.ones(len(known)), tf.zeros(len(known)))
    steps = 2 * np.sum(prosody.timing.durations, 1)
    own = _median_log_pitch(np.concatenate([clip.f0[0] for clip in clips]))
    theirs = [
        _median_log_pitch(f0[:end])
        for f0, end in zip(prosody.curves.f0.numpy(), steps, strict=True)
    ]
    return [known[row] for row in np.argsort(np.abs(np.subtract(theirs, own)))[:_SHORTLIST]]


def _median_log_pitch(f0: np.ndarray) -> float:
    voiced = f0[f0 > UNVOICED]
    return float(np.median(np.log(voiced))) if len(voiced) else 0.0
