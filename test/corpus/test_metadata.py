"""Lists of transcripts, as people and their programs save them."""

import argparse
import codecs
import csv
import io

import pytest
from support.checking import (
    CLEAN,
    IDS,
    LINES,
    TEXTS,
    assert_same,
    assert_skips,
    refusal,
    run,
    skips,
    write_clips,
    write_corpus,
    write_lines,
)
from support.corpora import write_file

from tensorflow_tts.cli.corpus_options import add_corpus_options, corpus_overrides

PLAIN = "".join(f"{line}\n" for line in LINES)
PAIRS = [f"{name}|{text}" for name, text in CLEAN]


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
    "two columns": lines("{id}|{text}"),
    "third column is used": lines("{id}|1 {text}|{text}"),
    "third column empty": lines("{id}|{text}|"),
    "third column sometimes empty": "\n".join([*LINES[:3], *(f"{pair}|" for pair in PAIRS[3:])]),
    "mostly two columns": "\n".join(LINES[:2] + PAIRS[2:]),
    "two and three columns": "\n".join(LINES[:3] + PAIRS[3:]),
    "mostly three columns": "\n".join(PAIRS[:1] + LINES[1:]),
    "byte-order mark": codecs.BOM_UTF8 + PLAIN.encode(),
    "UTF-16 LE": codecs.BOM_UTF16_LE + PLAIN.encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
    "UTF-16 LE with no mark": PLAIN.encode("utf-16-le"),
    "UTF-16 BE with no mark": PLAIN.encode("utf-16-be"),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "mixed line ends": PLAIN.replace("\n", "\r", 2).replace("\n", "\r\n", 2).rstrip(),
    "line separator": PLAIN.replace(" the ", "\u2028the\x85").replace(" a ", "\fa "),
    "tab": PLAIN.replace("|", "\t"),
    "comma": table((name, text, text) for name, text in CLEAN),
    "comma, two columns": table(CLEAN),
    "semicolon": table(CLEAN, delimiter=";"),
    "unquoted semicolons": lines("{id};{text}"),
    "unquoted commas": lines("{id},{text}"),
    "unquoted commas, spaces": lines("{id}, {text}"),
    "unquoted commas, header": "id,text\n" + lines("{id},{text}"),
    "unquoted commas, three columns": lines("{id},{text},{text}"),
    "whole lines quoted": table(([line] for line in LINES), quoting=csv.QUOTE_ALL),
    "some lines quoted": table([line] for line in LINES),
    "trailing commas": lines("{id}|{text}|{text},,"),
    "one trailing comma": lines("{id}|{text},"),
    "split at commas": through_spreadsheet(LINES, ","),
    "split at semicolons": through_spreadsheet(LINES, ";"),
    "header": "id|text|normalized_text\n" + PLAIN,
    "header in any order and case": "Notes|TRANSCRIPT|File Name\n" + lines("x|{text}|{id}.wav"),
    "a row number too": "id\tsentence\tpath\n" + lines("7\t{text}\twavs/{id}.wav"),
    "header with unknown names": "Datei|Satz\n" + lines("{id}|{text}"),
    "pandas index": table([("", "audio", "text"), *((i, *r) for i, r in enumerate(CLEAN))]),
    "title": "My recordings\n" + PLAIN,
    "title with a comma": "Recordings, May 2020\n\n" + table([("file", "text"), *CLEAN]),
    "sep line": "sep=;\n" + table(CLEAN, delimiter=";"),
    "comment": PLAIN.replace("clip003", "# second day\nclip003"),
    "blank lines": "\n \n" + PLAIN.replace("\n", "\n\t\n||\n"),
    "spaces": lines("  {id} |  {text}  | {text} "),
    "spaces and quotes": table(CLEAN, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "all quoted": table(CLEAN, delimiter="|", quoting=csv.QUOTE_ALL),
    "quoted where needed": table(CLEAN, delimiter="|"),
    "extension": lines("{id}.wav|{text}"),
    "folder": lines("wavs/{id}.wav|{text}"),
    "backslash": lines(".\\wavs\\{id}|{text}"),
    "mark in the middle": PLAIN.replace("clip003", "\ufeffclip003"),
    "header in the middle": "id|text\n" + lines("{id}|{text}\n\ufeffid|text"),
    "another header": "\n".join([*PAIRS[:5], "text|id", f"{TEXTS[5]}|{IDS[5]}"]),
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
def test_a_table_saved_another_way_gives_the_same_rows(corpus, content):
    write_file(corpus / "metadata.csv", content)
    assert_same(corpus)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    "pattern", ["{0}|{1}", "{0}|{1}|{1}", "{0},{1}", "{0}\t{1}", "{0};{1}", "wavs/{0}.wav|{1}"]
)
def test_a_table_of_very_few_rows_is_read(tmp_path, pattern, count):
    rows = CLEAN[1 : count + 1]
    write_clips(tmp_path / "wavs", rows)
    write_lines(tmp_path, [pattern.format(*row) for row in rows])
    assert_same(tmp_path, rows)


def test_texts_that_change_much_when_written_out(tmp_path):
    rows = [("a", "1984", "nineteen eighty-four"), ("b", "Dr. Li", "Doctor Li")]
    write_clips(tmp_path / "wavs", [(name, spoken) for name, _, spoken in rows])
    write_lines(tmp_path, map("|".join, rows))
    assert_same(tmp_path, [(name, spoken) for name, _, spoken in rows])


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_western_legacy_encoding(tmp_path, log, encoding):
    rows = [*CLEAN[:2], ("cafe", "“The café’s tea is £2,” she said.")]
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, map("|".join, rows), encoding)
    assert_same(tmp_path, rows)
    assert encoding in log.text


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1251", ["Утром шёл дождь.", "Кто открыл дверь?"]),
        ("gbk", ["今天早上下雨了。", "谁把门打开了？"]),
        ("shift_jis", ["今朝は雨でした。", "だれがドアを開けましたか。"]),
        ("cp1250", ["Az idő ma szép.", "A fű zöld, és a nő az erdőben sétál."]),
        ("iso8859-2", ["Żółta łódź płynie po rzece.", "Książka leży na stole."]),
        ("cp1250", ["Żółta łódź płynie po rzece.", "Książka leży na stole."]),
    ],
)
def test_other_legacy_encodings_are_detected(tmp_path, log, encoding, texts):
    rows = list(zip(IDS, texts, strict=False))
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, map("|".join, rows), encoding)
    assert_same(tmp_path, rows, frontend="characters")
    assert "Not UTF-8, so read as" in log.text
    assert_same(tmp_path, rows, frontend="characters", encoding=encoding)


def test_the_encoding_option_reaches_the_lexicon(tmp_path):
    lexicon = write_file(tmp_path / "words.txt", "idő\tIY1 D OW0\n", "cp852")
    parser = argparse.ArgumentParser()
    add_corpus_options(parser)
    args = parser.parse_args(["--lexicon", str(lexicon), "--encoding", "cp852"])
    assert corpus_overrides(args)["text.lexicon"] == {"idő": "IY1 D OW0"}


def test_an_unknown_encoding_is_refused(corpus):
    assert "'klingon' is not a text encoding" in refusal(corpus, encoding="klingon")


def test_an_invalid_byte_is_noticed_or_refused_with_its_line(corpus, log):
    write_file(corpus / "metadata.csv", PLAIN.encode().replace(b"gate", b"g\xe2te", 1))
    assert "metadata.csv, line 4 is not valid utf-8" in refusal(corpus, encoding="utf-8")
    assert len(run(corpus).kept) == len(CLEAN)
    assert "Not UTF-8, so read as" in log.text


@pytest.mark.parametrize("character", ["\ufffd", "\0"])
def test_a_row_with_a_lost_character_is_skipped(corpus, character):
    write_file(corpus / "metadata.csv", PLAIN.replace("gate", f"ga{character}te", 1))
    assert_skips(corpus, 3, "bad_encoding")


def test_title_is_reported(corpus, log):
    write_lines(corpus, ["Take 2", *LINES])
    assert_same(corpus)
    assert "Ignored, as a title or comment" in log.text
    assert "line 1" in log.text


def test_line_numbers_count_blank_lines(corpus):
    write_lines(
        corpus, ["Title", "", "id|text", " ", *PAIRS[:2], "", "gone9|Not here.", *PAIRS[2:]]
    )
    assert skips(run(corpus)) == [(8, "gone9", "audio_missing")]


@pytest.mark.parametrize("pattern", ["{0}|{1}", "{0}|{1}|{1}", "{0}\t{1}\t{1}"])
def test_quotes_that_do_not_pair(tmp_path, pattern):
    texts = ['"It opens here,', "goes on,", 'and ends here."', '"Yes," he said, "go"', "So it was,"]
    rows = list(zip(IDS, texts, strict=False))
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, [pattern.format(*row) for row in rows])
    assert_same(tmp_path, rows)


def test_a_wholly_quoted_sentence_keeps_its_marks(tmp_path):
    rows = [*CLEAN[:2], ("q", '"Come in."')]
    assert_same(write_corpus(tmp_path, rows), rows)


@pytest.mark.parametrize("others", [LINES, PAIRS])
def test_pipe_in_a_quoted_field(corpus, others):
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
def test_a_row_with_the_wrong_number_of_columns_is_skipped(corpus, others, row):
    write_lines(corpus, [*others[:3], row, *others[4:]])
    assert_skips(corpus, 3, "column_count")


def test_first_row_is_not_taken_for_a_title(corpus):
    write_lines(corpus, [IDS[0], *LINES[1:]])
    assert_skips(corpus, 0, "column_count")
