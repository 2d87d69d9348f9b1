"""Compare the pitch tracker with librosa's pYIN on a folder of recordings.

python benchmarks/pitch.py CORPUS [--fmin 65 --fmax 800] [--cache work/pyin]
"""

import argparse
import hashlib
import time
from pathlib import Path

import librosa
import numpy as np
import soundfile

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.pitch import track_pitch


def reference_pitch(audio: np.ndarray, features: Features, args: argparse.Namespace) -> np.ndarray:
    """Return pYIN's pitch at our frames' centres, 0 where unvoiced. It is slow, so it is kept."""
    digest = hashlib.sha256(audio.tobytes()).hexdigest()[:16]
    path = args.cache / f"{digest}-{args.fmin:g}-{args.fmax:g}.npy"
    if not path.exists():
        pitch, _, _ = librosa.pyin(
            audio[features.hop // 2 :],
            fmin=args.fmin,
            fmax=args.fmax,
            sr=features.sample_rate,
            hop_length=features.hop,
            fill_na=0.0,
        )
        args.cache.mkdir(parents=True, exist_ok=True)
        np.save(path, pitch)
    return np.load(path)[: len(audio) // features.hop]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="a folder with mono WAV files under it")
    parser.add_argument("--fmin", type=float, default=65, help="pYIN's lowest pitch")
    parser.add_argument("--fmax", type=float, default=800, help="pYIN's highest pitch")
    parser.add_argument("--cache", type=Path, default=Path("work/pyin"))
    args = parser.parse_args()

    tracks, references, spent, seconds = [], [], 0.0, 0.0
    for path in sorted(args.corpus.rglob("*.wav")):
        audio, rate = soundfile.read(path, dtype="float32")
        features = Features(sample_rate=rate, fmax=rate / 2)
        references.append(reference_pitch(audio, features, args))
        started = time.process_time()
        tracks.append(track_pitch(audio, features))
        spent += time.process_time() - started
        seconds += len(audio) / rate
    if not tracks:
        parser.error(f"{args.corpus} has no WAV files")

    ours, theirs = np.concatenate(tracks), np.concatenate(references)
    both = (ours > 0) & (theirs > 0)
    error = np.abs(ours[both] / theirs[both] - 1)
    print(f"{len(tracks)} clips, {seconds:.0f} s; {seconds / spent:.0f} audio seconds a CPU second")
    print(f"within 20% where both are voiced: {np.mean(error <= 0.2):.2%}")
    print(f"median difference there: {np.median(error):.2%}")
    print(f"voicing agrees: {np.mean((ours > 0) == (theirs > 0)):.2%}")
    for name, pitch in (("ours", ours), ("pYIN", theirs)):
        voiced = pitch > 0
        steps = np.diff(np.log2(np.maximum(pitch, 1)))[voiced[1:] & voiced[:-1]]
        runs = np.diff(np.flatnonzero(np.diff(voiced)))
        print(
            f"{name}: {voiced.mean():.1%} voiced, {np.sum(np.abs(steps) > 0.5)} leaps of over "
            f"half an octave, {np.sum(runs <= 2)} voiced or unvoiced runs of one or two frames"
        )


if __name__ == "__main__":
    main()
