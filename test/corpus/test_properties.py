"""What holds for any bytes, and for any mixture of ordinary quirks."""

import csv
import io
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.checking import CLEAN, IDS, LINES, TEXTS, write_corpus
from support.corpora import write_file

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.corpus.naming import unique_names
from tensorflow_tts.corpus.reading import read_corpora
from tensorflow_tts.corpus.settings import PrepareSettings

PIECES = [*IDS, *TEXTS, *'|||,;:\t\n\n\n\r"" /\\#{}\0\ufeff', "id", "text", "speaker", ".wav", ".."]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("properties"))


def read(folder, content):
    write_file(folder / "metadata.csv", content)
    return read_corpora(folder, PrepareSettings())


@settings(max_examples=200)
@given(
    st.binary(max_size=200)
    | st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)
)
def test_any_content_gives_rows_or_our_own_error(folder, content):
    try:
        listing = read(folder, content)
    except InputError as error:
        assert str(error)
        return
    lines = [row.line for row in (*listing.rows, *listing.skipped)]
    assert len(set(lines)) == len(lines)
    assert all(row.audio.is_file() for row in listing.rows)


@settings(max_examples=100)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=30)))
def test_every_row_is_kept_or_skipped(folder, tails):
    lines = LINES * 3 + [f"other{n}|{tail}" for n, tail in enumerate(tails[:10])]
    listing = read(folder, "\n".join(lines))
    found = sorted(row.line for row in (*listing.rows, *listing.skipped))
    assert found == list(range(1, len(lines) + 1))
    assert [(row.id, row.text) for row in listing.rows] == CLEAN


@settings(max_examples=200)
@given(
    separator=st.sampled_from("|\t,;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252", "utf-32"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    order=st.sampled_from(["it", "itn", "ist", "its", "itd", "tis", "dsti"]),
    reference=st.sampled_from(["{}", "{}.wav", "wavs/{}.WAV", "D:\\old\\wavs\\{}.wav"]),
    count=st.integers(3, len(CLEAN)),
    quirks=st.sets(st.sampled_from(["header", "title", "sep", "blanks", "spaces", "empty column"])),
)
def test_several_quirks_at_once(
    folder, separator, quoting, encoding, end, order, reference, count, quirks
):
    assume((encoding, end) != ("cp1252", "\r"))  # These line ends are evidence for Mac Roman.
    names = {"i": "File", "t": "Text", "n": "Normalised", "s": "SPEAKER", "d": "Seconds"}
    rows = [[names[column] for column in order]] if "header" in quirks else []
    for n, (name, text) in enumerate(CLEAN[:count]):
        values = {"i": reference.format(name), "t": text, "n": text, "s": "Zoë", "d": f"2.{n}"}
        rows.append([values[column] for column in order])
        rows += [[""] * len(order)] * ("blanks" in quirks)
    if "title" in quirks:
        rows.insert(0, ["My recordings, day 1", *[""] * (len(order) - 1)])
    if "spaces" in quirks:
        rows = [[f" {cell} " for cell in row] for row in rows]
    out = io.StringIO()
    out.write(f"sep={separator}{end}" * ("sep" in quirks))
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=end)
    writer.writerows(row + [""] * ("empty column" in quirks) for row in rows)
    listing = read(folder, out.getvalue().encode(encoding))
    assert ([(row.id, row.text) for row in listing.rows], listing.skipped) == (CLEAN[:count], [])
    assert {row.speaker for row in listing.rows} == {"Zoë" if "s" in order else "default"}


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "A", "a_a", "a-2", "con", "é" * 99]) | st.text(), min_size=1)
    )
)
def test_ids_are_unique_and_safe_as_file_names(paths):
    names = unique_names(paths)
    assert len({name.casefold() for name in names}) == len(paths)
    for name in names:
        assert re.fullmatch(r'[^.<>:"/\\|?*\0-\x1f][^<>:"/\\|?*\0-\x1f]*', name)
        assert len(name.encode()) < 110
        assert name.lower() != "con"
