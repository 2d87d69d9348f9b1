import logging
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorflow_tts.datasets.buckets import TIGHT, make_buckets
from tensorflow_tts.datasets.pipeline import Batches, Batching
from tensorflow_tts.datasets.selection import DataSettings, select_clips
from tensorflow_tts.store.dump import Clip, Dump


@pytest.fixture(scope="module")
def opened(dump):
    return Dump.open(dump)


def batches(opened, arrays=("mel",), statistics=None, **batching):
    return Batches(opened, opened.clips, arrays, Batching(**batching), statistics)


def take(dataset, count):
    return list(dataset.take(count).as_numpy_iterator())


def clips_of(lengths):
    return [Clip("", "train", "", "", frames, 1) for frames in sorted(lengths, reverse=True)]


def test_an_epoch_holds_each_clip_once_as_numpy_reads_it(opened):
    source, seen = batches(opened, ("ids", "mel", "f0", "audio"), size=3), []
    for arrays, rows, _, frames in take(source.endless(0), source.per_epoch):
        clips = [source.clips[row] for row in rows]
        seen += clips
        assert frames == sum(clip.frames for clip in clips)
        for index, clip in enumerate(clips):
            assert opened.info.speakers[arrays["speaker"][index]] == clip.speaker
            assert arrays["mel_lengths"][index] == clip.frames
            for name in ("ids", "mel", "f0", "audio"):
                stored = opened.load(clip, name)
                np.testing.assert_array_equal(arrays[name][index, : len(stored)], stored)
                assert not arrays[name][index, len(stored) :].any()
    assert sorted(seen, key=str) == sorted(opened.clips, key=str)


def test_a_trainer_that_names_no_array_still_gets_speakers_and_lengths(opened):
    ((arrays, *_),) = take(batches(opened, (), size=3).endless(0), 1)
    assert set(arrays) == {"speaker", "mel_lengths", "token_lengths", "weight"}


def test_segments_keep_audio_and_mel_together_and_follow_seed_and_step(opened):
    source, hop = batches(opened, ("mel", "audio"), size=4, segment=8), opened.info.features.hop
    whole, starts = take(source.endless(1), 11), set()
    for arrays, rows, _, _ in whole:
        for index, clip in enumerate(source.clips[row] for row in rows):
            mel, audio = opened.load(clip, "mel"), opened.load(clip, "audio").reshape(-1, hop)
            found = [
                start
                for start in range(clip.frames - 7)
                if np.array_equal(mel[start : start + 8], arrays["mel"][index])
                and np.array_equal(audio[start : start + 8].ravel(), arrays["audio"][index])
            ]
            starts.add(found[0])
    assert len(starts) > 20
    for resumed, unbroken in zip(take(source.endless(1, 6), 5), whole[6:], strict=True):
        np.testing.assert_array_equal(resumed.arrays["audio"], unbroken.arrays["audio"])
    assert list(whole[0].rows) != list(whole[source.per_epoch].rows)
    assert list(whole[0].rows) != list(take(source.endless(2), 1)[0].rows)


def test_only_the_batches_that_are_used_are_read(opened):
    source = batches(opened, size=2)
    wanted = take(source.endless(0, 10**9), 1)[0].rows
    kept = {source.clips[row].id for row in wanted}
    absent = [clip if clip.id in kept else replace(clip, split="absent") for clip in opened.clips]
    sparse = Batches(opened, absent, ("mel",), Batching(2))
    np.testing.assert_array_equal(take(sparse.endless(0, 10**9), 1)[0].rows, wanted)


def test_workers_split_one_global_batch(opened):
    (whole,) = take(batches(opened, size=5, segment=8).endless(0), 1)
    shares = [
        take(
            batches(opened, size=5, segment=8, workers=2, worker=n, micro_batches=2).endless(0), 1
        )[0].arrays
        for n in range(2)
    ]
    joined = {name: np.concatenate([share[name] for share in shares]) for name in whole.arrays}
    np.testing.assert_array_equal(joined["mel"][:5], whole.arrays["mel"])
    np.testing.assert_allclose(joined["weight"], [0.2] * 5 + [0] * 3)


@pytest.mark.parametrize("mode", ["fixed", "static"])
def test_shapes_can_be_bounded(opened, mode):
    source = batches(opened, ("ids", "mel"), size=3, **{mode: True})
    shapes = {(e.arrays["ids"].shape, e.arrays["mel"].shape) for e in take(source.endless(0), 20)}
    assert len(shapes) == len(source.buckets)
    assert (len(shapes) == 1) == (mode == "fixed")


def test_mels_can_follow_other_statistics(opened):
    bands = opened.info.features.bands
    plain = replace(opened.statistics, mel_mean=(0.0,) * bands, mel_std=(1.0,) * bands)
    source = batches(opened, statistics=plain, size=1)
    raw = opened.load(source.clips[0], "raw_mel")
    np.testing.assert_allclose(source.largest().arrays["mel"][0, : len(raw)], raw, atol=1e-4)


@given(st.lists(st.integers(1, 3000), min_size=1), st.integers(1, 20), st.integers(1, 5000))
def test_buckets_cover_every_clip_within_both_limits(lengths, size, budget):
    clips = clips_of(lengths)
    buckets = make_buckets(clips, size, budget, TIGHT)
    assert [i for b in buckets for i in range(b.start, b.stop)] == list(range(len(clips)))
    for bucket in buckets:
        assert bucket.frames == max(clip.frames for clip in clips[bucket.start : bucket.stop])
        assert bucket.batch_size == 1 or bucket.batch_size <= min(size, budget / bucket.frames)
    assert all((b.stop - b.start) % b.batch_size == 0 for b in buckets[:-1])


def test_one_long_clip_pads_only_its_own_batch():
    buckets = make_buckets(clips_of([9000] + [500] * 99), 4, None, TIGHT)
    assert [(bucket.batches, bucket.frames) for bucket in buckets] == [(1, 9000), (24, 500)]


def test_limits_say_what_they_drop(opened, caplog):
    caplog.set_level(logging.INFO)
    longest = max(opened.clips, key=lambda clip: clip.frames)
    settings = DataSettings(max_seconds=3, max_tokens=30)
    train, valid = select_clips(opened, settings, segments=False, aligning=True)
    seconds = opened.info.features.frame_seconds
    assert set(train + valid) == {
        clip for clip in opened.clips if clip.frames * seconds <= 3 and clip.tokens <= 30
    }
    assert "over data.max_seconds=3" in caplog.text and longest.id in caplog.text
