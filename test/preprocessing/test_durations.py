import codecs
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import RATE, write_audio, write_file

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import CorpusError
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.preprocessing.grid_tokens import grid_timing, spoken
from tensorflow_tts.preprocessing.textgrid import parse_textgrid
from tensorflow_tts.preprocessing.timing import TimingError, TokenTimes, fit_timing

FRAME = 256 / RATE
TEXT = "Yes, we can."
TOKENS = ["<start>", "Y", "EH1", "S", ",", "W", "IY1", "<space>", "K", "AE1", "N", ".", "<end>"]
FRAMES = [40, 6, 9, 8, 15, 5, 10, 0, 7, 12, 8, 0, 50]
LABELS = ["", "Y", "EH1", "S", "sp", "W", "IY1", "", "K", "AE1", "N", "", "sil"]
PHONES = [(label, frames) for label, frames in zip(LABELS, FRAMES, strict=True) if frames]
WORDS = [("", 40), ("yes", 23), ("", 15), ("we", 15), ("can", 27), ("", 50)]


def textgrid(phones=PHONES, words=WORDS, unit=FRAME):
    """The long form of a grid, from labels and their lengths."""
    tiers = {"words": words, "phones": phones} if words else {"phones": phones}
    span = f"xmin = 0\nxmax = {sum(length for _, length in phones) * unit}\n"
    text = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{span}'
    text += f"tiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    for number, (name, items) in enumerate(tiers.items(), 1):
        text += f'  item [{number}]:\n  class = "IntervalTier"\n  name = "{name}"\n{span}'
        text += f"  intervals: size = {len(items)}\n"
        edges = np.cumsum([0] + [length for _, length in items]) * unit
        for i, (label, _) in enumerate(items):
            text += f"    intervals [{i + 1}]:\n    xmin = {edges[i]}\n    xmax = {edges[i + 1]}\n"
            text += f'    text = "{label}"\n'
    return text


def short_form(text):
    header, body = text.split("\n\n")
    return f"{header}\n\n" + "\n".join(re.findall(r"(?:= |\? )(.*)", body))


@pytest.fixture
def run(tmp_path):
    """Preprocess three equal clips, whose sounds lie where FRAMES says, with the given files."""
    loud = np.repeat([token[0].isupper() for token in TOKENS], np.multiply(FRAMES, 256))
    for name in "abc":
        audio = 0.3 * loud * np.sin(np.arange(len(loud)) * 0.05)
        write_audio(tmp_path / f"corpus/wavs/{name}.wav", audio)
    write_file(tmp_path / "corpus/metadata.csv", "".join(f"{name}|{TEXT}\n" for name in "abc"))
    folder = tmp_path / "aligned"
    folder.mkdir()

    def run(*files, **overrides):
        for name, data in zip("abc", files, strict=False):
            if isinstance(data, str | bytes):
                write_file(folder / "speaker" / f"{name}.TextGrid", data)
            elif data is not None:
                np.save(folder / f"{name}-durations.npy", data)
        corpus, durations = tmp_path / "corpus", folder if files else None
        return preprocess(corpus, tmp_path / "dump", durations=durations, overrides=overrides)

    return run


def assert_timed(dump, ids="abc"):
    assert dump.info.has_durations
    assert [clip.id for clip in dump.clips] == list(ids)
    for clip in dump.clips:
        durations = dump.load(clip, "durations")
        assert [dump.info.symbols[i] for i in dump.load(clip, "ids")] == TOKENS
        assert (durations.dtype, durations.sum()) == ("<i4", clip.frames)
        assert durations[1:-1].tolist() == FRAMES[1:-1]
        first_sound = np.flatnonzero(dump.load(clip, "audio"))[0]
        assert 0 < durations[0] == first_sound // 256 < 10


@pytest.mark.parametrize("padding", ["same", "center"])
def test_grids_are_trimmed_with_the_audio(run, padding):
    # With `center`, a boundary on a frame's centre could fall either way.
    grid = textgrid([("", 39.75), *PHONES[1:]], None) if padding == "center" else textgrid()
    assert_timed(run(grid, grid, grid, **{"features.padding": padding}))


def test_every_way_of_saving_a_grid_gives_the_same(run):
    windows = codecs.BOM_UTF16_BE + textgrid().replace("\n", "\r\n").encode("utf-16-be")
    legacy = textgrid().replace('"yes"', '"yés ""1"" [2]"').encode("cp1252")
    assert_timed(run(windows, short_form(textgrid()), legacy))


def test_the_encoding_option_reaches_the_grids(run, tmp_path):
    write_file(tmp_path / "corpus/metadata.csv", "".join(f"{n}|{TEXT}\n" for n in "abc"), "cp500")
    grid = textgrid().encode("cp500")
    assert_timed(run(grid, grid, textgrid().encode("utf-16"), **{"corpus.encoding": "cp500"}))


def test_frame_counts_of_whole_or_trimmed_audio_are_taken(run):
    dump = run(FRAMES, np.float32(FRAMES), np.array([FRAMES], np.uint8))
    assert_timed(dump)
    plain = run()
    assert not plain.info.has_durations
    assert not list(plain.path.rglob("*durations*"))
    trimmed = [7, *FRAMES[1:-1], plain.clips[0].frames - 7 - sum(FRAMES[1:-1])]
    dump = run(trimmed, trimmed, trimmed)
    assert dump.load(dump.clips[0], "durations").tolist() == trimmed


def test_trimming_never_cuts_a_phone(run):
    grid = textgrid([("", 10), ("Y", 36), *PHONES[2:-2], ("N", 48), ("", 10)], None)
    dump = run(grid, grid, grid)
    durations = dump.load(dump.clips[0], "durations")
    assert (durations[1], durations[-3]) == (36, 48)


@given(st.lists(st.integers(0, 30), min_size=3, max_size=60), st.integers(-3, 3), st.data())
def test_rounding_errors_are_spread_to_an_exact_sum(lengths, error, data):
    lengths[1] += 10
    samples = (sum(lengths) + error) * 256 + data.draw(st.integers(0, 255))
    timing = TokenTimes(
        "a.npy", ("A",) * len(lengths), np.cumsum([0.0, *lengths]), in_seconds=False
    )
    bounds, durations = fit_timing(timing, samples, (0, samples), Features())
    assert bounds == (0, samples)
    assert durations.sum() == samples // 256
    assert durations.min() >= 0
    assert np.abs(durations - lengths).max() <= abs(error)


@pytest.mark.parametrize(
    ("file", "reason", "detail"),
    [
        (None, "durations_missing", "b.TextGrid"),
        ([*FRAMES[:-1], 20], "durations_length", "140 frames, but the audio has 170"),
        (textgrid(PHONES[:-1], None), "durations_length", "1.39 s, but the audio lasts 1.97 s"),
        (FRAMES[1:], "durations_count", "12 durations, but the transcript has 13"),
        ([-1, *FRAMES[1:]], "durations_unreadable", "negative"),
        (np.array([{}] * 13), "durations_unreadable", "numbers"),
        (textgrid()[:-60], "durations_unreadable", "cut short"),
        ("<html>", "durations_unreadable", "not a TextGrid"),
        (short_form(textgrid())[:-30], "durations_unreadable", "cut short"),
        (textgrid().replace('"K"', '"kʰ"'), "durations_unknown_labels", "kʰ"),
        (textgrid([("M", 10), ("OW1", 7)] * 10, None), "durations_other_text", "0%"),
        (textgrid([("sil", 170)], None), "durations_other_text", "0%"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_one_bad_file_skips_only_its_clip(run, file, reason, detail):
    dump = run(textgrid(), file, FRAMES)
    assert_timed(dump, "ac")
    _, row = (dump.path / "skipped.tsv").read_text("utf-8").splitlines()
    assert f"\tb\t{reason}\t" in row
    assert detail in row.split("\t")[-1]


@pytest.mark.parametrize(
    ("file", "message"), [(textgrid(), r"grids' symbols \(Y x3"), (FRAMES[1:] * 2, "another set")]
)
def test_another_symbol_set_is_refused_before_any_work(run, tmp_path, file, message):
    with pytest.raises(CorpusError, match=rf"{message}.*characters front end's \(a, c, e"):
        run(file, file, file, **{"text.frontend": "characters"})
    assert not (tmp_path / "dump").exists()


def test_a_folder_with_no_durations_is_refused(run):
    with pytest.raises(CorpusError, match=r"has no \.TextGrid"):
        run(None)


def test_files_of_one_name_are_paired_by_folder(run, tmp_path):
    write_file(tmp_path / "aligned/other/a.TextGrid", textgrid([("", 10), *PHONES[1:]], None))
    write_file(tmp_path / "aligned/corpus/a.TextGrid", textgrid())
    assert_timed(run(None, FRAMES, FRAMES))


@pytest.mark.parametrize(
    ("phones", "words", "expected", "result"),
    [
        ("A B C D", None, "< A B _ C D >", "<:0 A B _:0 C D >:0"),
        ("sil A sp B C sp sil", None, "< A B , C ? >", "<:1 A _:1 B ,:0 C ?:0 >:2"),
        ("A B X C D", [3, 2], "< A B _ C D >", "<:0 A B X _:0 C D >:0"),
        ("A B X C D", [2, 3], "< A B _ C D >", "<:0 A B _:0 X C D >:0"),
        ("A X sp Y D", None, "< A B , C D >", "<:0 A X ,:1 Y D >:0"),
        ("A B C D", [4], "< A B _ C D >", "<:0 A B _:0 C D >:0"),
        ("A B C D", [2, 2], "< A B C D >", "<:0 A B C D >:0"),
        ("A B E F", None, "< A B _ C , E F _ G . >", "<:0 A B ,:0 E F .:0 >:0"),
    ],
)
def test_pauses_follow_the_front_end_where_the_dictionaries_differ(phones, words, expected, result):
    names = {"<": "<start>", ">": "<end>", "_": "<space>"}
    text = textgrid([(p, 1) for p in phones.split()], words and [("w", n) for n in words], unit=1)
    grid, tokens = parse_textgrid(text), [names.get(token, token) for token in expected.split()]
    timing = grid_timing("a", grid, spoken(grid, "phones"), tokens)
    wanted = [item.partition(":") for item in result.split()]
    assert list(timing.tokens) == [names.get(token, token) for token, _, _ in wanted]
    assert np.diff(timing.edges).tolist() == [int(length or 1) for _, _, length in wanted]


def test_a_word_that_the_aligner_lacked_shares_its_time_among_its_phones(run):
    grid = textgrid([*PHONES[:7], ("spn", 27), PHONES[-1]])
    dump = run(grid, grid, grid)
    assert len(dump.clips) == 3
    assert [dump.info.symbols[i] for i in dump.load(dump.clips[0], "ids")] == TOKENS
    assert dump.load(dump.clips[0], "durations")[1:-1].tolist() == [*FRAMES[1:8], 9, 9, 9, 0]


@pytest.mark.parametrize(
    ("phones", "words", "durations"),
    [
        ("spn:6 C D", "AB CD", "A:3 B:3 C D"),
        ("A B spn:4 A spn:6", "AB CADA A EAF", "A B C A D A A E:2 A:2 F:2"),
        ("A X spn:4 E", "ABB CD E", "A X C:2 D:2 E"),
        ("spn:4 spn:2 G", "AB CD EF G", "A B C D E F G"),
        ("A B spn:3 C D", "AB CD", "A B C D"),
        ("A B spn:2", "ABCD", "A B C D"),
    ],
    ids=["first", "around a word", "other dictionary", "two", "a noise", "part of a word"],
)
def test_each_unknown_word_gets_its_own_phones(phones, words, durations):
    def parse(text):
        items = (item.partition(":") for item in text.split())
        return [(label, int(length or 1)) for label, _, length in items]

    tokens = ["<start>", *("<space>" if c == " " else c for c in words), "<end>"]
    grid = parse_textgrid(textgrid(parse(phones), None, unit=1))
    timing = grid_timing("a", grid, spoken(grid, "phones"), tokens)
    found = zip(timing.tokens, np.diff(timing.edges), strict=True)
    assert [pair for pair in found if pair[0][0] != "<"] == parse(durations)


def test_a_grid_of_unknown_words_alone_is_no_alignment():
    grid = parse_textgrid(textgrid([("spn", 4)] * 10, None, unit=1))
    tokens = ["<start>", *["A", "B", "C", "D", ","] * 10, "<end>"]
    with pytest.raises(TimingError, match="lacks most of its words"):
        grid_timing("a", grid, spoken(grid, "phones"), tokens)
