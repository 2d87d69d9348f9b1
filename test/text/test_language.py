"""The sentences and their languages are model-labelled."""

import unicodedata

import pytest

from tensorflow_tts.text import language
from tensorflow_tts.text.language import other_language


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("German", "Die Kinder spielen im Garten."),
        ("German", "Was ist das?"),
        ("German", "WIR GEHEN HEUTE NICHT IN DIE STADT"),
        ("Spanish", "La casa es muy grande."),
        ("Spanish", unicodedata.normalize("NFD", "Hola, ¿cómo estás?")),
        ("French", "Le train est déjà parti.\nNous ne sortons pas ce soir."),
        ("Polish", "Dzień dobry, jak się masz?"),
        ("Russian", "Утром шёл дождь.\nКто открыл дверь?"),
        ("Korean", "아침에 비가 왔다."),
        ("Japanese", "今朝は雨でした。"),
    ],
)
def test_another_language_is_named(name, text):
    assert other_language(text).name == name


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Fresh bread smells wonderful.",
        "Angela Merkel met François Hollande in Düsseldorf.",
        "Gabriel García Márquez",
        "Leonardo da Vinci, Charles de Gaulle, Ludwig van Beethoven.",
        "We ate gnocchi, bruschetta and tiramisu.",
        "Order the crème brûlée and a café au lait.",
        "It has a certain je ne sais quoi.",
        "Die hard.\nVan Gogh.",
    ],
)
def test_names_and_loanwords_pass_without_loading_the_detector(text, monkeypatch):
    monkeypatch.setattr(language, "_detector", lambda: pytest.fail("The detector was loaded."))
    assert other_language(text) is None


@pytest.mark.parametrize("text", ["Zorblat flurbs quonk.", "ba di ko\nmu ta ri\nko ba mu"])
def test_made_up_words_pass(text):
    assert other_language(text) is None


def test_the_expected_language_need_not_be_english():
    english, german = "The train has left the station.", "Der Zug ist schon weg."
    assert other_language(english, "de_AT").code == "en"
    assert other_language(german, "de") is None
    assert other_language(german, "xx") is None


def test_real_english_transcripts_pass(shared):
    def texts(path):
        return [line.split("|")[1] for line in (shared / path).read_text("utf-8").splitlines()]

    assert not any(map(other_language, texts("data/ljspeech_transcripts.txt")[::5]))
    dutch = texts("data/real/flemishguy/metadata.csv")
    assert sum(other_language(text) is not None for text in dutch) > 0.9 * len(dutch)
    assert not any(other_language(text, "nl") for text in dutch)
    assert other_language("\n".join(dutch)).name == "Dutch"
