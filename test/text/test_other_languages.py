import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.text import normalize
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

TABLE = Path(__file__).with_name("languages.tsv").read_text("utf-8")
CASES = [line.split("\t") for line in TABLE.splitlines()[1:]]
PIECES = "0 1 2 12 31 000 1999 , . : / - – − + € $ % ° ' h u e er º m² km Mio. mai Uhr am Nr. ½ ٣"
FRAGMENTS = st.lists(st.sampled_from([*PIECES.split(), " ", " "]), max_size=12).map("".join)


def tokens(frontend, language, text):
    pytest.importorskip("espeakng_loader")
    return make_frontend(TextSettings(frontend, language)).pronounce(text).tokens


@pytest.mark.parametrize("language", sorted({case[0] for case in CASES}))
def test_text_is_normalised_as_the_table_says(language):
    results = (
        (normalize(text, language), right) for code, text, right in CASES if code == language
    )
    assert [(got, right) for got, right in results if got != right] == []


def test_the_name_of_a_language_is_refused():
    with pytest.raises(SettingsError, match="'German' is no language code"):
        normalize("3", "German")


@settings(max_examples=100)
@given(FRAGMENTS)
def test_no_digit_is_left_in_a_language_with_a_table(text):
    assert not re.search(r"\d", "".join(normalize(text, code) for code in ("de", "es", "fr", "nl")))


@pytest.mark.parametrize(("language", "seven"), [("de", "sieben"), ("pl", "siedem")])
@pytest.mark.parametrize("length", [16, 41, 5000])
def test_a_number_too_long_to_name_is_read_by_digit(language, seven, length):
    assert normalize("7" * length, language).split() == [seven] * length


@pytest.mark.parametrize(("language", "minus"), [("fr", "moins"), ("ru", "минус"), ("de", "minus")])
def test_piper_gets_its_minus_signs_and_keeps_its_numbers(language, minus):
    assert tokens("piper", language, "Oh -12.") == tokens("piper", language, f"Oh {minus} 12.")


def test_piper_leaves_money_to_espeak_and_kokoro_does_not():
    assert tokens("piper", "en-gb", "£40") != tokens("piper", "en-gb", "forty pounds")
    assert tokens("kokoro", "en-gb", "£40") == tokens("kokoro", "en-gb", "forty pounds")
    assert tokens("kokoro", "fr", "-2 €") == tokens("kokoro", "fr", "moins deux euros")


@pytest.mark.parametrize(("frontend", "letter"), [("espeak", "eɪ"), ("kokoro", "A")])
def test_british_english_tells_the_letter_a_from_the_article(frontend, letter):
    assert tokens(frontend, "en-gb", "A USA flag from 9am on").count(letter) == 2


def test_words_alone_load_neither_cldr_nor_a_table_nor_the_homograph_weights():
    code = (
        "import sys; from tensorflow_tts.text import frontends, normalize, settings;"
        "from tensorflow_tts.text.english.homographs import _weights;"
        "frontends.make_frontend(settings.TextSettings()).pronounce('Hello, 5 cats.');"
        "assert not any('languages' in name for name in sys.modules);"
        "normalize('Guten Tag', 'de');"
        "assert 'unicode_rbnf' not in sys.modules and not _weights.cache_info().currsize"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
