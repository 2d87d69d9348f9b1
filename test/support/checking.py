"""A small corpus to change in one way, and what `check` then says of it."""

import pytest

from support.corpora import RATE, speech, write_audio, write_file
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.corpus import check

TEXTS = (
    "The kettle sang on the stove.",
    "Rain fell, and the lane was a river.",
    'She said "no" and left.',
    "Who left the gate open?",
    "A dog, wet to the ears, sat; then it ran.",
    "Nobody came.",
)
IDS = tuple(f"clip{index:03d}" for index in range(len(TEXTS)))
CLEAN = list(zip(IDS, TEXTS, strict=True))
LINES = [f"{name}|{text}|{text}" for name, text in CLEAN]


def write_clips(folder, rows=CLEAN, extension=".wav", rate=RATE):
    """Write speech for each pair of a name and a text."""
    for name, text in rows:
        write_audio(folder / f"{name}{extension}", speech(text, rate), rate)


def write_corpus(folder, rows=CLEAN):
    """Write a clean corpus of pairs of an id and a text."""
    write_clips(folder / "wavs", rows)
    write_lines(folder, [f"{name}|{text}|{text}" for name, text in rows])
    return folder


def write_lines(folder, lines, encoding="utf-8", name="metadata.csv"):
    """Write a table of transcripts."""
    return write_file(folder / name, "".join(f"{line}\n" for line in lines), encoding)


def run(corpora, **options):
    """Check in this process. Options are corpus settings, `frontend` or `language`."""
    sections = {"frontend": "text", "language": "text"}
    overrides = {f"{sections.get(key, 'corpus')}.{key}": value for key, value in options.items()}
    return check(corpora, overrides=overrides, workers=1)


def kept(report):
    """Return the id and text of each kept row."""
    return [(clip.id, clip.text) for clip in report.kept]


def skips(report):
    """Return the line, id and reason of each skipped row."""
    return [(skip.line, skip.id, skip.reason) for skip in report.skipped]


def assert_same(corpora, expected=CLEAN, **options):
    """Require that all rows are kept, as one speaker's."""
    report = run(corpora, **options)
    assert (kept(report), skips(report)) == (list(expected), [])
    assert {clip.speaker for clip in report.kept} == {"default"}
    return report


def assert_skips(corpus, index, reason, **options):
    """Require that one row of the clean corpus is skipped, and return the detail."""
    report = run(corpus, **options)
    assert skips(report) == [(index + 1, IDS[index], reason)]
    assert kept(report) == CLEAN[:index] + CLEAN[index + 1 :]
    return report.skipped[0].detail


def refusal(corpora, **options):
    """Require a refusal, and return its message."""
    with pytest.raises(InputError) as caught:
        run(corpora, **options)
    return str(caught.value)
