import numpy as np
import pytest
from support.models import lively_model, tiny_model, tiny_spec

from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.modeling.transfer import transfer_weights
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.text.english.nearest import nearest_phones
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import is_pause


def sounds(frontend, language, text):
    tokens = make_frontend(TextSettings(frontend, language)).pronounce(text).tokens
    return [token for token in tokens if not is_pause(token) and token not in "ˈˌ"]


def test_espeaks_english_maps_to_the_phones_of_cmudict():
    text = "Judge Smith thinks five young boys should choose those brown shoes."
    mapped = [phone for ipa in sounds("espeak", "en-US", text) for phone in nearest_phones(ipa)]
    assert [p.rstrip("012") for p in mapped] == [
        p.rstrip("012") for p in sounds("english", "en", text)
    ]


@pytest.mark.parametrize(
    ("frontend", "language", "text"),
    [
        ("espeak", "nl", "De schipper huilde, want zijn oude hond is weg."),
        ("espeak", "fr", "Un bon vin blanc aujourd'hui."),
        ("espeak", "pl", "Chrząszcz brzmi w trzcinie."),
        ("characters", "ru", "Щука съела жёлтый хлеб."),
        ("characters", "cs", "Příliš žluťoučký kůň."),
    ],
)
def test_every_sound_of_other_languages_has_english_neighbours(frontend, language, text):
    english = set(make_frontend(TextSettings("english")).symbols)
    for symbol in sounds(frontend, language, text):
        assert nearest_phones(symbol) and set(nearest_phones(symbol)) <= english, symbol


def test_fine_tuning_starts_a_new_symbol_from_its_nearest_sound(tmp_path):
    base = lively_model("fastspeech")
    save_model(base, tmp_path)
    model = tiny_model("fastspeech", tiny_spec(symbols=(*base.spec.symbols, "ʃ", "好")))
    transfer_weights(StoredModel.open(tmp_path), model)
    old, new = base.symbols.rows.numpy(), model.symbols.rows.numpy()
    np.testing.assert_array_equal(new[-2], old[base.spec.symbols.index("SH")])
    np.testing.assert_allclose(new[-1], old.mean(0), atol=1e-6)
