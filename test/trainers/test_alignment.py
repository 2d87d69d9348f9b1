"""The aligner, trained as users train it, on a corpus whose durations are known."""

import numpy as np
import pytest
from support.corpora import write_audio, write_file
from support.training import metrics, tiny_config

from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train
from tensorflow_tts.trainers.acoustic import AcousticTrainer

RATE, HOP, PHONES, STEPS = 22050, 256, 14, 100


def sound(formants, voiced, frames, random):
    """A vowel at a random pitch, or shaped noise, at a random level."""
    samples = frames * HOP
    hertz = np.fft.rfftfreq(samples, 1 / RATE)
    source = random.normal(size=samples)
    if voiced:
        source = 0.05 * source + (np.arange(samples) % random.integers(100, 200) == 0) * 10
    shape = 0.02 + sum(
        np.exp(-(((hertz - centre) / (100 + centre / 8)) ** 2)) for centre in formants
    )
    audio = np.fft.irfft(np.fft.rfft(source) * shape, samples)
    return audio / audio.std() * random.uniform(0.04, 0.1)


def make_dump(folder, *, truthful):
    random = np.random.default_rng(0)
    formants = np.exp(random.uniform(np.log(300), np.log(6000), (PHONES, 3)))
    rows, ends = [], {}
    for clip in range(40):
        phones = np.cumsum(random.integers(1, PHONES, random.integers(12, 24))) % PHONES
        frames = random.integers(3, 15, len(phones) + 2)
        pieces = [
            sound(formants[p], p % 3, n, random) for p, n in zip(phones, frames[1:], strict=False)
        ]
        audio = np.pad(np.concatenate(pieces), HOP * frames[[0, -1]])
        write_audio(
            folder / "corpus" / "wavs" / f"c{clip}.wav", audio + random.normal(0, 1e-3, len(audio))
        )
        written = phones if truthful else random.integers(0, PHONES, len(phones))
        rows.append(f"c{clip}|{' '.join(chr(97 + phone) for phone in written)}\n")
        ends[f"c{clip}"] = np.cumsum(frames)[:-1]
    write_file(folder / "corpus" / "metadata.csv", "".join(rows))
    settings = {"text.frontend": "phonemes", "trim.enabled": False}
    return preprocess(folder / "corpus", folder / "dump", overrides=settings, workers=1), ends


def align(folder, dump, monkeypatch):
    monkeypatch.setattr(AcousticTrainer, "first_check", STEPS)
    changes = {"model.aligner": {"channels": 128, "cepstra": 20}, "model.postnet.layers": 0}
    changes |= {"train": {"steps": 10_000, "log_every": 50, "optimizer.learning_rate": 0.002}}
    train(tiny_config(folder, "fastspeech", changes), dump.path, folder / "run", steps=STEPS)
    return metrics(folder / "run", "valid")[-1]["alignment_score"]


@pytest.mark.slow
def test_nine_boundaries_in_ten_are_within_two_frames(tmp_path, monkeypatch, caplog):
    dump, ends = make_dump(tmp_path, truthful=True)
    assert align(tmp_path, dump, monkeypatch) > 0.8
    assert "have not aligned" not in caplog.text

    aligner, errors = load_model(tmp_path / "run" / "model").aligner, []
    for clip in dump.clips:
        ids, mel = dump.load(clip, "ids")[None], dump.load(clip, "mel")[None]
        lengths = np.int32([[clip.tokens], [0], [clip.frames]])
        durations = aligner(ids, lengths[0], lengths[1], mel, lengths[2]).durations[0]
        errors += list(np.cumsum(durations)[:-1] - ends[clip.id])
    share = np.mean(np.abs(errors) <= 2)
    print(f"{share:.1%} of {len(errors)} boundaries are within two frames")
    assert share >= 0.9


@pytest.mark.slow
def test_transcripts_that_do_not_match_raise_the_warning(tmp_path, monkeypatch, caplog):
    dump, _ = make_dump(tmp_path, truthful=False)
    score = align(tmp_path, dump, monkeypatch)
    assert score < AcousticTrainer.aligned_above and "have not aligned" in caplog.text
    assert "transcripts that do not match" in caplog.text
    lines = metrics(tmp_path / "run")
    assert lines[-1]["loss"] < lines[0]["loss"]
