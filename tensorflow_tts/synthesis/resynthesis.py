"""A vocoder by itself, on a recording or a bare spectrogram."""

import logging
import math
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.audio.reading import read_audio
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs
from tensorflow_tts.synthesis.backend import Backend
from tensorflow_tts.synthesis.loading import find_sources, open_backends
from tensorflow_tts.synthesis.mastering import master
from tensorflow_tts.synthesis.options import read_array
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.synthesis.vocoding import vocode

# Natural-log mels of speech average about -5, and audio within full scale stays below about 3.
_HIGHEST_MEAN, _HIGHEST_VALUE = -1.5, 6.0
# How far an acoustic model may undershoot the features' floor.
_UNDERSHOOT = 5.0

_log = logging.getLogger(__name__)


def open_vocoder(path: PathLike) -> Backend:
    """Load the vocoder of a model, run, voice or export."""
    sources = find_sources(Path(path))
    if sources[-1].role != "vocoder" or sources[0].role == "end_to_end":
        raise VoiceError(f"{path} has no vocoder. Give a model such as mb-melgan or hifigan.")
    return open_backends(sources[-1])[0]


def resynthesize(
    vocoder: Backend, source: PathLike, seed: int = 0, *, out: PathLike | None = None
) -> Speech:
    """Make audio of a recording's features, or of a `.npy` file of natural-log mels.

    With `out`, the audio is also saved there, unless that would replace a file of the user's.
    """
    check_outputs([out], [source])
    source, features = Path(source), vocoder.info.features
    if source.suffix.lower() == ".npy":
        if "f0" in vocoder.info.inputs:
            raise VoiceError(
                f"{vocoder.info.name} needs pitch too. Give a recording, not {source}."
            )
        frames = {"mel": np.array(read_array(source))}
    else:
        frames = analyse(vocoder, read_audio(source, features.sample_rate))
    check_mel(frames["mel"], features, str(source))
    speech = Speech(vocode_whole(vocoder, frames, seed), features.sample_rate)
    if out is not None:
        speech.save(out)
    return speech


def vocode_whole(vocoder: Backend, frames: dict[str, np.ndarray], seed: int = 0) -> np.ndarray:
    """Return the audio of some frames, with the limiter and the fades that a voice applies."""
    audio = np.concatenate(list(vocode(vocoder, frames, seed, low_latency=False)))
    return next(master([audio], len(audio), vocoder.info.features.sample_rate))


def analyse(vocoder: Backend, audio: np.ndarray) -> dict[str, np.ndarray]:
    """Return the frames that a vocoder takes, from audio at its rate."""
    features = vocoder.info.features
    audio = np.pad(audio, (0, max(features.fft_size - len(audio), 0)))
    frames = {"mel": log_mel(audio, features) * features.to_natural_log}
    if "f0" in vocoder.info.inputs:
        frames["f0"] = track_pitch(audio, features)
    return frames


def check_mel(mel: np.ndarray, features: Features, where: str) -> None:
    """Refuse what cannot be natural-log `[frames, bands]`, and warn of what is unlikely to be."""
    bands = features.bands
    if mel.ndim != 2 or mel.shape[1] != bands or not len(mel):
        swapped = mel.ndim == 2 and mel.shape[0] == bands
        advice = "Its axes are swapped: transpose it" if swapped else "Give one frame or more"
        raise VoiceError(
            f"{where} has the shape {mel.shape}, and the vocoder takes [frames, {bands}]. {advice}."
        )
    if mel.dtype.kind != "f" or not np.isfinite(mel).all():
        raise VoiceError(f"{where} must hold finite floating-point values. Make it again.")
    floor = math.log(features.floor)
    if mel.mean() > _HIGHEST_MEAN or mel.max() > _HIGHEST_VALUE or mel.min() < floor - _UNDERSHOOT:
        _log.warning(
            f"{where} runs from {mel.min():.1f} to {mel.max():.1f}, with a mean of "
            f"{mel.mean():.1f}. The vocoder expects natural logarithms of magnitudes, from "
            f"{floor:.1f} to about 3 with a mean near -5: not decibels, plain magnitudes or "
            "normalised values."
        )
