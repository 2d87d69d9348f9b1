"""Pass recordings through a vocoder, for a recogniser to score beside the originals."""

import argparse
from pathlib import Path

import soundfile
import soxr

from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.synthesis.loading import find_voice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vocoder", help="a vocoder's run, model or export")
    parser.add_argument("wavs", type=Path, help="a folder of mono WAV files")
    parser.add_argument("out", type=Path, help="the folder to write")
    args = parser.parse_args()

    source, _ = find_voice(args.vocoder)
    vocoder, features = source.open(), source.features
    args.out.mkdir(parents=True, exist_ok=True)
    for path in sorted(args.wavs.glob("*.wav")):
        audio, rate = soundfile.read(path, dtype="float32")
        mel = log_mel(soxr.resample(audio, rate, features.sample_rate), features)
        made = vocoder(mel=mel[None] * features.to_natural_log)["audio"][0]
        soundfile.write(args.out / path.name, made.clip(-1, 1), features.sample_rate)


if __name__ == "__main__":
    main()
