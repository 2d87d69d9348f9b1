"""Lists of transcripts, as people and their programs save them."""

import codecs
import csv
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

PLAIN = "".join(f"{line}\n" for line in LINES)
PAIRS = [f"{name}|{text}" for name, text in CLEAN]
SPEAKERS = ["ann", "bob"] * 3


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def lines(pattern):
    return "".join(pattern.format(id=name, text=text) + "\n" for name, text in CLEAN)


def through_spreadsheet(rows, separator):
    cells = [row.split(separator) for row in rows]
    width = max(map(len, cells))
    return table([row + [""] * (width - len(row)) for row in cells], delimiter=separator)


SAME = {
    "M1 two columns": lines("{id}|{text}"),
    "M2 third column is used": lines("{id}|1 {text}|{text}"),
    "M2 second column reworded": lines("{id}|Something else was said in {id}.|{text}"),
    "M3 third column empty": lines("{id}|{text}|"),
    "M3 sometimes": "\n".join([*LINES[:3], *(f"{pair}|" for pair in PAIRS[3:])]),
    "M4 mostly two": "\n".join(LINES[:2] + PAIRS[2:]),
    "M4 half": "\n".join(LINES[:3] + PAIRS[3:]),
    "M4 mostly three": "\n".join(PAIRS[:1] + LINES[1:]),
    "M5 mark": codecs.BOM_UTF8 + PLAIN.encode(),
    "M6 little-endian": codecs.BOM_UTF16_LE + PLAIN.encode("utf-16-le"),
    "M6 big-endian": codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
    "M7 little-endian": PLAIN.encode("utf-16-le"),
    "M7 big-endian": PLAIN.encode("utf-16-be"),
    "M11 CRLF": PLAIN.replace("\n", "\r\n"),
    "M11 CR": PLAIN.replace("\n", "\r"),
    "M11 mixed, no final one": PLAIN.replace("\n", "\r", 2).replace("\n", "\r\n", 2).rstrip(),
    "M12 line separator": PLAIN.replace(" the ", "\u2028the\x85").replace(" a ", "\fa "),
    "M13 tab": PLAIN.replace("|", "\t"),
    "M14 comma": table((name, text, text) for name, text in CLEAN),
    "M14 two columns": table(CLEAN),
    "M15 semicolon": table(CLEAN, delimiter=";"),
    "M15 unquoted": lines("{id};{text}"),
    "M16 unquoted commas": lines("{id},{text}"),
    "M16 with spaces": lines("{id}, {text}"),
    "M16 with a header": "id,text\n" + lines("{id},{text}"),
    "M16 three columns": lines("{id},{text},{text}"),
    "M17 whole lines quoted": table(([line] for line in LINES), quoting=csv.QUOTE_ALL),
    "M17 some lines quoted": table([line] for line in LINES),
    "M17 trailing commas": lines("{id}|{text}|{text},,"),
    "M17 one trailing comma": lines("{id}|{text},"),
    "M17 split at commas": through_spreadsheet(LINES, ","),
    "M17 split at semicolons": through_spreadsheet(LINES, ";"),
    "M18 header": "id|text|normalized_text\n" + PLAIN,
    "M18 any order and case": "Notes|TRANSCRIPT|File Name\n" + lines("x|{text}|{id}.wav"),
    "M18 a row number too": "id\tsentence\tpath\n" + lines("7\t{text}\twavs/{id}.wav"),
    "M18 unknown names": "Datei|Satz\n" + lines("{id}|{text}"),
    "M18 pandas index": table([("", "audio", "text"), *((i, *r) for i, r in enumerate(CLEAN))]),
    "M19 title": "My recordings\n" + PLAIN,
    "M19 title with a comma": "Recordings, May 2020\n\n" + table([("file", "text"), *CLEAN]),
    "M19 sep": "sep=;\n" + table(CLEAN, delimiter=";"),
    "M19 comment": PLAIN.replace("clip003", "# second day\nclip003"),
    "M20 blank lines": "\n \n" + PLAIN.replace("\n", "\n\t\n||\n"),
    "M21 spaces": lines("  {id} |  {text}  | {text} "),
    "M21 spaces and quotes": table(CLEAN, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "M23 all quoted": table(CLEAN, delimiter="|", quoting=csv.QUOTE_ALL),
    "M23 quoted where needed": table(CLEAN, delimiter="|"),
    "M27 extension": lines("{id}.wav|{text}"),
    "M28 folder": lines("wavs/{id}.wav|{text}"),
    "M28 backslash": lines(".\\wavs\\{id}|{text}"),
    "M36 mark in the middle": PLAIN.replace("clip003", "\ufeffclip003"),
    "M36 header in the middle": "id|text\n" + lines("{id}|{text}\n\ufeffid|text"),
    "M36 another header": "\n".join([*PAIRS[:5], "text|id", f"{TEXTS[5]}|{IDS[5]}"]),
    "trailing separator": lines("{id}|{text}|{text}|"),
    "durations": lines("{id}|{text}|2.5"),
    "line breaks between pipes": table(
        ((n, *[t.replace(", and", ",\nand")] * 2) for n, t in CLEAN), delimiter="|"
    ),
    "a few remarks": "\n".join(line + "|" + "redo" * (n < 2) for n, line in enumerate(LINES)),
    "id and a space": lines("{id} {text}"),
    "line break in a cell": table((n, t.replace(", and", ",\nand")) for n, t in CLEAN),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_saved_another_way(corpus, content):
    write_file(corpus / "metadata.csv", content)
    assert_same(corpus)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    "pattern", ["{0}|{1}", "{0}|{1}|{1}", "{0},{1}", "{0}\t{1}", "{0};{1}", "wavs/{0}.wav|{1}"]
)
def test_m45_very_few_rows(tmp_path, pattern, count):
    rows = CLEAN[1 : count + 1]
    write_clips(tmp_path / "wavs", rows)
    write_lines(tmp_path, [pattern.format(*row) for row in rows])
    assert_same(tmp_path, rows)


def test_m2_texts_that_change_much_when_written_out(tmp_path):
    rows = [("a", "1984", "nineteen eighty-four"), ("b", "Dr. Li", "Doctor Li")]
    write_clips(tmp_path / "wavs", [(name, spoken) for name, _, spoken in rows])
    write_lines(tmp_path, map("|".join, rows))
    assert_same(tmp_path, [(name, spoken) for name, _, spoken in rows])


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_m8_western_legacy_encoding(tmp_path, log, encoding):
    rows = [*CLEAN[:2], ("cafe", "“The café’s tea is £2,” she said.")]
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, map("|".join, rows), encoding)
    assert_same(tmp_path, rows)
    assert encoding in log.text


def test_utf8_that_was_saved_again_as_cp1252(tmp_path):
    rows = [("a", "The café’s door was open.")]
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, ["|".join(rows[0]).encode().decode("cp1252")])
    assert_same(tmp_path, rows)


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1251", ["Утром шёл дождь.", "Кто открыл дверь?"]),
        ("gbk", ["今天早上下雨了。", "谁把门打开了？"]),
        ("shift_jis", ["今朝は雨でした。", "だれがドアを開けましたか。"]),
        ("cp1250", ["Żółta łódź płynie po rzece.", "Książka leży na stole."]),
    ],
)
def test_m9_other_legacy_encodings(tmp_path, encoding, texts):
    rows = list(zip(IDS, texts, strict=False))
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, map("|".join, rows), encoding)
    assert "--encoding" in refusal(tmp_path, frontend="characters")
    assert_same(tmp_path, rows, frontend="characters", encoding=encoding)


def test_unknown_encoding_name(corpus):
    assert "'klingon' is not a text encoding" in refusal(corpus, encoding="klingon")


@pytest.mark.parametrize("byte", [b"\xff", b"\x81", b"\x80", b"\xc3", b"\x00"])
def test_m10_one_bad_byte(corpus, byte):
    write_file(corpus / "metadata.csv", PLAIN.encode().replace(b"gate", b"ga" + byte + b"te", 1))
    assert_skips(corpus, 3, "bad_encoding")


def test_m10_other_rows_stay_utf8(tmp_path):
    write_corpus(tmp_path, [("a", "The café is shut."), ("b", "The café is open.")])
    write_file(tmp_path / "metadata.csv", "a|The café is shut.\n".encode() + b"b|The caf\xe9.\n")
    report = run(tmp_path)
    assert (kept(report), skips(report)) == (
        [("a", "The café is shut.")],
        [(2, "b", "bad_encoding")],
    )


def test_m19_title_is_reported(corpus, log):
    write_lines(corpus, ["Take 2", *LINES])
    assert_same(corpus)
    assert "Ignored, as a title or comment" in log.text
    assert "line 1" in log.text


def test_m20_line_numbers_count_blank_lines(corpus):
    write_lines(
        corpus, ["Title", "", "id|text", " ", *PAIRS[:2], "", "gone9|Not here.", *PAIRS[2:]]
    )
    assert skips(run(corpus)) == [(8, "gone9", "audio_missing")]


@pytest.mark.parametrize("pattern", ["{0}|{1}", "{0}|{1}|{1}", "{0}\t{1}\t{1}"])
def test_m22_quotes_that_do_not_pair(tmp_path, pattern):
    texts = ['"It opens here,', "goes on,", 'and ends here."', '"Yes," he said, "go"', "So it was,"]
    rows = list(zip(IDS, texts, strict=False))
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, [pattern.format(*row) for row in rows])
    assert_same(tmp_path, rows)


def test_m22_a_wholly_quoted_sentence_keeps_its_marks(tmp_path):
    rows = [*CLEAN[:2], ("q", '"Come in."')]
    assert_same(write_corpus(tmp_path, rows), rows)


@pytest.mark.parametrize("others", [LINES, PAIRS])
def test_m24_pipe_in_a_quoted_field(corpus, others):
    write_lines(corpus, [*others[:5], 'clip005|"Nobody | came."'])
    assert_same(corpus, [*CLEAN[:5], ("clip005", "Nobody | came.")])


@pytest.mark.parametrize(
    ("others", "row"),
    [
        (PAIRS, "clip003|Who left|the gate open?"),
        (LINES, "clip003|Who left|the gate open?|Who left|the gate open?"),
        (LINES, "clip003|Who left the gate open?|Who left|the gate open?"),
        (PAIRS[:1] + LINES[1:], "clip003|Who left|the gate open?"),
        (LINES, "clip003"),
    ],
)
def test_m25_m26_wrong_number_of_columns(corpus, others, row):
    write_lines(corpus, [*others[:3], row, *others[4:]])
    assert_skips(corpus, 3, "column_count")


def test_m26_first_row_is_not_taken_for_a_title(corpus):
    write_lines(corpus, [IDS[0], *LINES[1:]])
    assert_skips(corpus, 0, "column_count")


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_m28_m31_folders_in_ids(tmp_path, separator):
    names = ["day1/a", "day2/a", "day2/b"]
    write_clips(tmp_path / "wavs", zip(names, TEXTS, strict=False))
    rows = zip([*names, "day1/b"], TEXTS, strict=False)
    write_lines(tmp_path, [f"{name.replace('/', separator)}|{text}" for name, text in rows])
    report = run(tmp_path)
    assert kept(report) == list(zip(["day1_a", "day2_a", "b"], TEXTS, strict=False))
    assert skips(report) == [(4, "b", "audio_missing")]


def test_m29_m30_ids_and_texts_stay_strings(tmp_path):
    names = ["take.1", "take.2", "my clip", "Ünï", "007", "7", "NA", "null", "id", "#1"]
    rows = list(zip(names, [*TEXTS, "NA", "null", "text", "None"], strict=True))
    assert_same(write_corpus(tmp_path, rows), rows)


def test_zeros_that_a_spreadsheet_dropped(tmp_path):
    rows = [("001", TEXTS[0]), ("002", TEXTS[1])]
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, [f"{int(name)}|{text}" for name, text in rows])
    assert_same(tmp_path, rows)


@pytest.mark.parametrize("folder", ["C:\\Users\\me\\data\\wavs\\", "/mnt/gone/set/", "DUMMY1/"])
def test_m32_paths_from_another_computer(corpus, log, folder):
    write_file(corpus / "metadata.csv", lines(folder + "{id}.wav|{text}"))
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


def test_m33_exact_duplicates(corpus):
    write_lines(corpus, [*LINES, LINES[1], f"wavs/{IDS[1]}.wav|{TEXTS[1]}|{TEXTS[1]}"])
    report = run(corpus)
    assert kept(report) == CLEAN
    assert skips(report) == [(7, IDS[1], "duplicate"), (8, IDS[1], "duplicate")]


def test_m34_one_id_with_two_texts(corpus):
    write_lines(corpus, [*PAIRS, f"{IDS[1]}|Other words."])
    report = run(corpus)
    assert skips(report) == [(line, IDS[1], "conflicting_duplicate") for line in (2, 7)]
    assert all("line 2, line 7" in skip.detail for skip in report.skipped)


@pytest.mark.parametrize("rows", [LINES, PAIRS, [pair.replace("|", ",") for pair in PAIRS]])
@pytest.mark.parametrize("joint", ["", "\ufeff"])
def test_m35_fused_rows(corpus, rows, joint):
    write_lines(corpus, [*rows[:2], rows[2] + joint + rows[3], *rows[4:]])
    report = run(corpus)
    assert skips(report) == [(3, IDS[2], "merged_rows")]
    assert kept(report) == CLEAN[:2] + CLEAN[4:]


def test_m35_fused_rows_with_similar_texts(tmp_path):
    rows = [(f"s{n}", f"This is sentence {word}.") for n, word in enumerate(["one", "two"] * 3)]
    write_corpus(tmp_path, rows)
    write_file(tmp_path / "metadata.csv", "\n".join(map("|".join, rows)).replace("\n", "", 1))
    assert skips(run(tmp_path)) == [(1, "s0", "merged_rows")]


@pytest.mark.parametrize("labels", [SPEAKERS, ["0", "1"] * 3, ["Ann Lee"] * 6])
@pytest.mark.parametrize("order", ["id,speaker,text", "id,text,speaker"])
def test_m37_m38_speaker_column(corpus, log, labels, order):
    pattern = "|".join(f"{{{role}}}" for role in order.split(","))
    rows = zip(IDS, labels, TEXTS, strict=True)
    write_lines(corpus, [pattern.format(id=i, speaker=s, text=t) for i, s, t in rows])
    report = run(corpus)
    assert (kept(report), [clip.speaker for clip in report.kept]) == (CLEAN, labels)
    assert order in log.text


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
def test_m39_more_than_one_reading(corpus, rows):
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
def test_wrong_columns_option(corpus, option, words):
    assert words in refusal(corpus, columns=option)


@pytest.mark.parametrize("index", [0, 3])
def test_m40_audio_is_absent(corpus, index):
    (corpus / f"wavs/{IDS[index]}.wav").unlink()
    assert str(corpus / f"wavs/{IDS[index]}.wav") in assert_skips(corpus, index, "audio_missing")


def test_m41_audio_with_no_row(corpus, log):
    write_lines(corpus, LINES[:4])
    assert_same(corpus, CLEAN[:4])
    assert "2 audio files have no transcript" in log.text


def test_m42_litter(corpus, log):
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
def test_m43_no_rows(corpus, content, words):
    (corpus / "metadata.csv").unlink()
    if content is not None:
        write_file(corpus / "metadata.csv", content)
    assert words in refusal(corpus)


@pytest.mark.parametrize("gone", [4, 6])
def test_m44_most_rows_skipped(corpus, gone):
    for name in IDS[:gone]:
        (corpus / f"wavs/{name}.wav").unlink()
    message = refusal(corpus)
    assert f"audio_missing: {gone}" in message
    assert str(corpus / "wavs/clip000.wav") in message


def test_m44_the_way_on(corpus):
    for name in IDS[:4]:
        (corpus / f"wavs/{name}.wav").unlink()
    assert "corpus.max_skipped=1" in refusal(corpus)
    assert kept(run(corpus, max_skipped=1)) == CLEAN[4:]


def test_m46_the_folder_above(corpus):
    assert_same(corpus.parent)
    write_corpus(corpus.parent / "second", CLEAN[:1])
    message = refusal(corpus.parent)
    assert str(corpus) in message
    assert "second" in message


def test_a_row_past_the_limit(corpus):
    write_lines(corpus, [*LINES[:2], f"{IDS[2]}|{'word ' * 400_000}", *LINES[3:]])
    assert "20,000" in assert_skips(corpus, 2, "row_too_long")


def test_a_file_past_the_limit(corpus, monkeypatch):
    monkeypatch.setattr("tensorflow_tts.corpus.transcripts.MAX_METADATA_BYTES", 100)
    assert "limit of 100 bytes" in refusal(corpus)


def test_speaker_numbers_in_two_rows(corpus):
    write_lines(corpus, [f"{name}|{n}|{text}" for n, (name, text) in enumerate(CLEAN[:2])])
    assert [clip.speaker for clip in run(corpus).kept] == ["0", "1"]


def test_a_named_layout_does_not_make_labels_into_text_or_text_into_labels(corpus):
    assert_same(corpus, layout="piper")
    write_lines(corpus, [f"{pair}|{name}" for pair, name in zip(PAIRS, SPEAKERS, strict=True)])
    assert kept(run(corpus, layout="ljspeech")) == CLEAN


def test_m46_a_tree_beside_another_corpus(corpus):
    write_corpus(corpus.parent / "en_US/by_book/male/bob/one", CLEAN[:1])
    assert "2 corpora" in refusal(corpus.parent)


def test_a_slip_in_a_speaker_label_is_pointed_out(corpus, log):
    labels = ["Ann.", *SPEAKERS[1:]]
    write_lines(corpus, map("|".join, zip(IDS, labels, TEXTS, strict=True)))
    assert kept(run(corpus)) == CLEAN
    assert "'Ann.' and 'ann'" in log.text


def test_m37_short_texts_that_repeat_too(corpus):
    texts = ["good morning", "see you later", "thank you"] * 2
    write_lines(corpus, map("|".join, zip(IDS, SPEAKERS, texts, strict=True)))
    assert [(c.speaker, c.text) for c in run(corpus).kept] == list(
        zip(SPEAKERS, texts, strict=True)
    )


def test_m40_an_odd_first_row_is_not_taken_for_a_title(corpus):
    write_lines(corpus, ["intro|Hello there.", *PAIRS])
    assert skips(run(corpus)) == [(1, "intro", "audio_missing")]
