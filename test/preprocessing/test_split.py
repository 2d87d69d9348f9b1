import pytest

from tensorflow_tts.preprocessing.split import held_out


def clips(count):
    return {f"clip{index}": "ann" for index in range(count)}


@pytest.mark.parametrize(
    ("count", "fraction", "expected"),
    [(1, 0.05, 0), (2, 0.05, 1), (3, 0.05, 1), (32, 0.05, 2), (13100, 0.05, 100), (32, 0, 0)],
)
def test_size(count, fraction, expected):
    assert len(held_out(clips(count), fraction)) == expected


def test_row_order_does_not_matter():
    assert held_out(dict(reversed(clips(200).items())), 0.05) == held_out(clips(200), 0.05)


def test_growth_moves_few_clips():
    assert len(held_out(clips(1000), 0.05) & held_out(clips(1500), 0.05)) >= 40
    newly_held = held_out(clips(6000), 0.05) - held_out(clips(3000), 0.05)
    assert newly_held.isdisjoint(clips(3000))


def test_every_speaker_keeps_training_clips():
    speakers = {f"{name}-{index}": str(name) for name in range(1, 6) for index in range(name)}
    valid = held_out(speakers, 0.99)
    assert valid
    assert {speakers[clip] for clip in speakers.keys() - valid} == set(speakers.values())
