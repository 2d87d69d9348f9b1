"""What the rows of a table mean: their clips, repeats and speakers, and tables with none."""

import io
import zipfile

import pytest
from support.checking import (
    CLEAN,
    IDS,
    LINES,
    TEXTS,
    assert_same,
    assert_skips,
    kept,
    refusal,
    run,
    skips,
    write_clips,
    write_corpus,
    write_lines,
)
from support.corpora import write_file

PAIRS = [f"{name}|{text}" for name, text in CLEAN]
SPEAKERS = ["ann", "bob"] * 3


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_ids_may_include_folders(tmp_path, separator):
    names = ["day1/a", "day2/a", "day2/b"]
    write_clips(tmp_path / "wavs", zip(names, TEXTS, strict=False))
    rows = zip([*names, "day1/b"], TEXTS, strict=False)
    write_lines(tmp_path, [f"{name.replace('/', separator)}|{text}" for name, text in rows])
    report = run(tmp_path)
    assert kept(report) == list(zip(["day1_a", "day2_a", "b"], TEXTS, strict=False))
    assert skips(report) == [(4, "b", "audio_missing")]


def test_ids_and_texts_stay_strings(tmp_path):
    names = ["take.1", "take.2", "my clip", "Ünï", "007", "7", "NA", "null", "id", "#1"]
    rows = list(zip(names, [*TEXTS, "NA", "null", "text", "None"], strict=True))
    assert_same(write_corpus(tmp_path, rows), rows)


def test_ids_match_without_their_leading_zeros(tmp_path):
    rows = [("001", TEXTS[0]), ("002", TEXTS[1])]
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, [f"{int(name)}|{text}" for name, text in rows])
    assert_same(tmp_path, rows)


@pytest.mark.parametrize("folder", ["C:\\Users\\me\\data\\wavs\\", "/mnt/gone/set/", "DUMMY1/"])
def test_paths_from_another_computer(corpus, log, folder):
    write_lines(corpus, [f"{folder}{name}.wav|{text}" for name, text in CLEAN])
    assert_same(corpus)
    assert "by its file name alone" in log.text
    write_clips(corpus / "a", CLEAN[2:3])
    (corpus / "wavs/clip002.wav").unlink()
    write_clips(corpus / "b", CLEAN[2:3])
    assert "both" in assert_skips(corpus, 2, "audio_missing")


def test_absolute_paths_on_this_computer(corpus, tmp_path):
    content = "".join(f"{corpus / 'wavs' / name}.wav|{text}\n" for name, text in CLEAN)
    write_file(corpus / "metadata.csv", content)
    assert_same(corpus)
    assert_same(write_file(tmp_path / "lists/all.txt", content))


def test_a_repeated_row_is_kept_once(corpus):
    write_lines(corpus, [*LINES, LINES[1], f"wavs/{IDS[1]}.wav|{TEXTS[1]}|{TEXTS[1]}"])
    report = run(corpus)
    assert kept(report) == CLEAN
    assert skips(report) == [(7, IDS[1], "duplicate"), (8, IDS[1], "duplicate")]


def test_one_id_with_two_texts_is_skipped(corpus):
    write_lines(corpus, [*PAIRS, f"{IDS[1]}|Other words."])
    report = run(corpus)
    assert skips(report) == [(line, IDS[1], "conflicting_duplicate") for line in (2, 7)]
    assert all("line 2, line 7" in skip.detail for skip in report.skipped)


@pytest.mark.parametrize("rows", [LINES, PAIRS, [pair.replace("|", ",") for pair in PAIRS]])
@pytest.mark.parametrize("joint", ["", "\ufeff"])
def test_merged_rows_are_skipped(corpus, rows, joint):
    write_lines(corpus, [*rows[:2], rows[2] + joint + rows[3], *rows[4:]])
    report = run(corpus)
    assert skips(report) == [(3, IDS[2], "merged_rows")]
    assert kept(report) == CLEAN[:2] + CLEAN[4:]


def test_merged_rows_with_similar_texts_are_skipped(tmp_path):
    rows = [(f"s{n}", f"This is sentence {word}.") for n, word in enumerate(["one", "two"] * 3)]
    write_corpus(tmp_path, rows)
    write_file(tmp_path / "metadata.csv", "\n".join(map("|".join, rows)).replace("\n", "", 1))
    assert skips(run(tmp_path)) == [(1, "s0", "merged_rows")]


@pytest.mark.parametrize("labels", [SPEAKERS, ["0", "1"] * 3, ["Ann Lee"] * 6])
@pytest.mark.parametrize("order", ["id,speaker,text", "id,text,speaker"])
def test_a_speaker_column_is_recognised(corpus, log, labels, order):
    pattern = "|".join(f"{{{role}}}" for role in order.split(","))
    rows = zip(IDS, labels, TEXTS, strict=True)
    write_lines(corpus, [pattern.format(id=i, speaker=s, text=t) for i, s, t in rows])
    report = run(corpus)
    assert (kept(report), [clip.speaker for clip in report.kept]) == (CLEAN, labels)
    assert order in log.text


@pytest.mark.parametrize("wanted", [None, "Zoë", "Zoe\u0308"])
def test_composed_and_decomposed_accents_name_one_speaker(corpus, wanted):
    write_lines(corpus, map("|".join, zip(IDS, ["Zoë", "Zoe\u0308"] * 3, TEXTS, strict=True)))
    assert [clip.speaker for clip in run(corpus, speaker=wanted).kept] == ["Zoë"] * 6


def test_text_normalized_and_speaker(corpus):
    write_lines(corpus, [f"{line}|{name}" for line, name in zip(LINES, SPEAKERS, strict=True)])
    report = run(corpus)
    assert (kept(report), [clip.speaker for clip in report.kept]) == (CLEAN, SPEAKERS)


@pytest.mark.parametrize(
    "rows",
    [
        [("ann", TEXTS[0])],
        [("ann", TEXTS[0]), ("bob", TEXTS[1])],
        [("ann", "yes"), ("ann", "no"), ("bob", "stop"), ("bob", "go")],
    ],
)
def test_ambiguous_columns_are_refused_with_each_reading(corpus, rows):
    write_lines(corpus, ["|".join((name, *row)) for name, row in zip(IDS, rows, strict=False)])
    message = refusal(corpus)
    assert "--columns id,speaker,text" in message
    assert "--columns id,text,normalized" in message
    for options in ({"columns": "id,speaker,text"}, {"layout": "piper"}):
        assert [(clip.speaker, clip.text) for clip in run(corpus, **options).kept] == rows


def test_a_translation_is_not_taken_for_the_text(corpus):
    write_lines(corpus, [f"{pair}|Это строка номер {pair[6]}." for pair in PAIRS])
    assert "more than one way" in refusal(corpus)
    assert_same(corpus, columns="id,text,-")


@pytest.mark.parametrize(
    ("option", "words"),
    [("id,txet", "Did you mean 'text'"), ("id,speaker", "must name"), ("text=a", "needs a header")],
)
def test_a_wrong_columns_option_is_explained(corpus, option, words):
    assert words in refusal(corpus, columns=option)


@pytest.mark.parametrize("index", [0, 3])
def test_a_row_without_audio_is_skipped(corpus, index):
    (corpus / f"wavs/{IDS[index]}.wav").unlink()
    assert str(corpus / f"wavs/{IDS[index]}.wav") in assert_skips(corpus, index, "audio_missing")


def test_audio_without_a_row_is_counted(corpus, log):
    write_lines(corpus, LINES[:4])
    assert_same(corpus, CLEAN[:4])
    assert "2 audio files have no transcript" in log.text


def test_hidden_and_system_files_are_ignored(corpus, log):
    for name in ("wavs/._clip000.wav", ".DS_Store", "__MACOSX/metadata.csv", "wavs/Thumbs.db"):
        write_file(corpus / name, b"\0\5\26\7")
    assert_same(corpus)
    assert "no transcript" not in log.text


def workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return data.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "no metadata"),
        (b"", "is empty"),
        (b"id|text\n", "only a header"),
        (workbook(), "workbook"),
    ],
    ids=["absent", "empty", "header", "workbook"],
)
def test_a_table_without_rows_is_refused(corpus, content, words):
    (corpus / "metadata.csv").unlink()
    if content is not None:
        write_file(corpus / "metadata.csv", content)
    assert words in refusal(corpus)


@pytest.mark.parametrize("gone", [4, 6])
def test_a_corpus_with_most_rows_skipped_is_refused(corpus, gone):
    for name in IDS[:gone]:
        (corpus / f"wavs/{name}.wav").unlink()
    message = refusal(corpus)
    assert f"audio_missing: {gone}" in message
    assert str(corpus / "wavs/clip000.wav") in message


def test_max_skipped_accepts_a_corpus_with_most_rows_skipped(corpus):
    for name in IDS[:4]:
        (corpus / f"wavs/{name}.wav").unlink()
    assert "corpus.max_skipped=1" in refusal(corpus)
    assert kept(run(corpus, max_skipped=1)) == CLEAN[4:]


def test_the_parent_folder_works_if_it_holds_one_corpus(corpus):
    assert_same(corpus.parent)
    write_corpus(corpus.parent / "second", CLEAN[:1])
    message = refusal(corpus.parent)
    assert str(corpus) in message
    assert "second" in message


def test_a_row_past_the_limit_is_skipped(corpus):
    write_lines(corpus, [*LINES[:2], f"{IDS[2]}|{'word ' * 400_000}", *LINES[3:]])
    assert "20,000" in assert_skips(corpus, 2, "row_too_long")


def test_a_file_past_the_limit_is_refused(corpus, monkeypatch):
    monkeypatch.setattr("tensorflow_tts.corpus.transcripts.MAX_METADATA_BYTES", 100)
    assert "limit of 100 bytes" in refusal(corpus)


def test_speaker_numbers_in_two_rows(corpus):
    write_lines(corpus, [f"{name}|{n}|{text}" for n, (name, text) in enumerate(CLEAN[:2])])
    assert [clip.speaker for clip in run(corpus).kept] == ["0", "1"]


def test_a_named_layout_does_not_make_labels_into_text_or_text_into_labels(corpus):
    assert_same(corpus, layout="piper")
    write_lines(corpus, [f"{pair}|{name}" for pair, name in zip(PAIRS, SPEAKERS, strict=True)])
    assert kept(run(corpus, layout="ljspeech")) == CLEAN


def test_a_tree_beside_another_corpus(corpus):
    write_corpus(corpus.parent / "en_US/by_book/male/bob/one", CLEAN[:1])
    assert "2 corpora" in refusal(corpus.parent)


def test_a_slip_in_a_speaker_label_is_pointed_out(corpus, log):
    labels = ["Ann.", *SPEAKERS[1:]]
    write_lines(corpus, map("|".join, zip(IDS, labels, TEXTS, strict=True)))
    assert kept(run(corpus)) == CLEAN
    assert "'Ann.' and 'ann'" in log.text


def test_short_texts_that_repeat_too(corpus):
    texts = ["good morning", "see you later", "thank you"] * 2
    write_lines(corpus, map("|".join, zip(IDS, SPEAKERS, texts, strict=True)))
    assert [(c.speaker, c.text) for c in run(corpus).kept] == list(
        zip(SPEAKERS, texts, strict=True)
    )


def test_an_odd_first_row_is_not_taken_for_a_title(corpus):
    write_lines(corpus, ["intro|Hello there.", *PAIRS])
    assert skips(run(corpus)) == [(1, "intro", "audio_missing")]
