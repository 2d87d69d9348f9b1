import pytest

from tensorflow_tts.core.errors import InputError, TextError
from tensorflow_tts.text.lexicon import read_lexicon

ENTRIES = {"café": "K AE0 F EY1", "C++": "S IY1"}


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "words.txt").write_bytes(text.encode(encoding))
        return read_lexicon(tmp_path / "words.txt")

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "form",
    [
        *(f"%s{gap}%s" for gap in ("\t", " ", "  ", ",", ", ", ";", "|", " = ", ": ", "\t0.9\t")),
        '"%s","%s"',
        "%s  {%s}.",
        "%s,%s,a note",
        "%s %s # a note",
    ],
)
def test_ordinary_ways_of_saving_agree(read, form, encoding):
    rows = [form % row for row in [("Word", "Pronunciation"), *ENTRIES.items()]]
    assert read("# Mine\r\n\r\n" + "\r\n".join(rows), encoding) == ENTRIES


@pytest.mark.parametrize("title", ["My words\n\n", "Values\t\n"])
def test_a_title_above_the_header_is_ignored_with_a_notice(read, caplog, title):
    caplog.set_level("INFO", "tensorflow_tts")
    assert read(f"{title}word\tphones\nSQL\tS IY1\n") == {"SQL": "S IY1"}
    assert "lines above the header" in caplog.text


def test_the_header_gives_the_order_of_the_columns(read):
    assert read("Pronunciation,Word\nK AE0 F EY1,café\nS IY1,C++\n") == ENTRIES


def test_cmudict_style_keeps_the_first_variant(read):
    assert read(";;; x\nREAD  R IY1 D\nREAD(1)  R EH1 D\n") == {"READ": "R IY1 D"}


def test_words_may_hold_spaces_and_punctuation(read):
    assert read("New York\tN UW1\n1,000 G R AE1 N D\n#1\tT AA1 P") == {
        "New York": "N UW1",
        "1,000": "G R AE1 N D",
        "#1": "T AA1 P",
    }


def test_every_bad_line_is_named(read):
    with pytest.raises(TextError, match=r"words.txt, line 2 \('lonely'\).*line 4 is over"):
        read("a AH0\nlonely\n\n" + "x " * 600)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        read_lexicon(tmp_path / "absent")
