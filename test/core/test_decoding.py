import gzip
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorflow_tts.core.decoding import decode_text, read_text
from tensorflow_tts.core.errors import InputError

UNICODE = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize(
    "text", ["bands: 80\n", "Утром шёл дождь.\n", "id1|今天一早下雨了。\nid2|谁？\n"]
)
def test_unicode_with_or_without_a_mark(text, encoding):
    assert decode_text(text.replace("\n", "\r\n").encode(encoding), "file") == text


@pytest.mark.parametrize(
    "text",
    [
        "café",
        "It’s £5 – “cheap”…",
        "Größere Übungen für müde Bären.",
        "¿Qué pasó, señor? ¡Él no está!",
        "A informação não é útil.",
        "Où est l’œuf ? À côté.",
        "Perché la città è così bella? Però non ci vado più.",
        "Hän ei pääse tänään.",
    ],
)
def test_cp1252_is_detected(text):
    assert decode_text(text.encode("cp1252"), "file") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Утром шёл дождь, и я сидел дома.", "cp1251"),
        ("Утром шёл дождь, и я сидел дома.", "koi8-r"),
        ("Το πρωί έβρεχε.", "cp1253"),
        ("Příliš žluťoučký kůň úpěl.", "cp1250"),
        ("Az idő ma szép, a fű zöld.", "cp1250"),
        ("Çocuğun ışığı söndü, üşüdü.", "cp1254"),
        ("今天早上下雨了。", "gbk"),
        ("今天早上下雨了。", "big5"),
        ("今朝は雨でした。", "shift_jis"),
        ("아침에 비가 왔다.", "euc-kr"),
    ],
)
def test_other_legacy_encodings_are_detected_with_a_notice(text, encoding, caplog):
    caplog.set_level(logging.INFO, "tensorflow_tts")
    assert decode_text(text.encode(encoding), "file") == text
    assert "file is not UTF-8, so it is read as" in caplog.text


@pytest.mark.parametrize("text", ["", "plain", "café", "\x1b[31mred"])
def test_utf8_gets_no_notice(text, caplog):
    caplog.set_level(logging.INFO, "tensorflow_tts")
    assert decode_text(text.encode(), "file") == text
    assert not caplog.text


def test_detection_sees_the_end_of_a_long_file():
    text = "The kettle sang on the stove.\n" * 10_000 + "The café’s door was open.\n"
    assert decode_text(text.encode("cp1252"), "file") == text


def test_a_given_encoding_overrides_detection_but_not_a_byte_order_mark():
    assert decode_text("café".encode(), "file", "cp1252") == "cafÃ©"
    assert decode_text("café".encode("utf-16"), "file", "cp1252") == "café"


@pytest.mark.parametrize("line", [2, 5000])
def test_an_invalid_byte_is_refused_with_its_line(line):
    with pytest.raises(InputError, match=f"file, line {line} is not valid utf-8"):
        decode_text("café\n".encode() * (line - 1) + b"ba\xffd\n", "file", "utf-8")


@pytest.mark.parametrize(
    "data", [gzip.compress(bytes(range(256))), b"%PDF-1.4\n", b"{\\rtf1 Hello}"]
)
def test_other_kinds_of_file_are_refused(data):
    with pytest.raises(InputError, match="not plain text"):
        decode_text(data, "file")


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"12345")
    assert read_text(tmp_path / "a", max_bytes=5) == "12345"
    with pytest.raises(InputError, match="limit of 4 bytes"):
        read_text(tmp_path / "a", max_bytes=4)


@given(st.binary())
def test_any_bytes_give_clean_text_or_our_own_error(data):
    try:
        text = decode_text(data, "file")
    except InputError as error:
        assert "file" in str(error)
    else:
        assert "\r" not in text.encode().decode()
