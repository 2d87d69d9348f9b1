"""Preparing a corpus like the model that will be tuned on it."""

import logging
import shutil
from dataclasses import replace

import pytest
from support.corpora import make_corpus
from support.models import FEATURES, tiny_model, tiny_spec

from tensorflow_tts.cli.main import main
from tensorflow_tts.corpus.settings import load_settings
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.preprocessing.pipeline import prepare
from tensorflow_tts.store.metadata import write_metadata
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS

SYMBOLS = (*SPECIALS, *PUNCTUATION, *"zyxwvutsrqponmlkjihgfedcba")
TEXT = TextSettings("characters", "de", {"z.b.": "zumbeispiel"})


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    save_model(tiny_model("fastspeech", tiny_spec(text=TEXT, symbols=SYMBOLS)), folder)
    return folder


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("new") / "abe", ["Grüße aus Köln", "Guten Tag"])


def test_the_tables_are_extended_and_the_features_kept(base, corpus, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    dump = preprocess(
        corpus, tmp_path / "dump", like=base, overrides={"corpus.speaker": "abe"}, workers=1
    )
    assert (dump.info.features, dump.info.text) == (FEATURES, TEXT)
    assert dump.info.symbols == (*SYMBOLS, "ß", "ö", "ü")
    assert dump.info.speakers == ("ann", "bob", "abe")
    assert "".join(dump.info.symbols[i] for i in dump.load(dump.clips[0], "ids")[1:6]) == "grüße"
    assert "New symbols (3): 'ß' (U+00DF), 'ö'" in caplog.text
    assert "New speakers (1): abe" in caplog.text


@pytest.mark.parametrize("place", ["voice", "run"])
def test_check_lists_what_is_new_to_a_voice_or_a_run(base, corpus, tmp_path, capsys, place):
    shutil.copytree(base, tmp_path / {"voice": "acoustic", "run": "model"}[place])
    if place == "run":
        write_metadata(tmp_path / "config.yaml", "run", 1, {})
    assert main(["check", str(corpus), "--like", str(tmp_path), "--speaker", "bob"]) == 0
    notices = capsys.readouterr().err
    assert "New symbols (3)" in notices and "New speakers" not in notices


def test_a_vocoder_gives_only_its_features(corpus, tmp_path):
    save_model(tiny_model("melgan"), tmp_path / "vocoder")
    changes = {"text.frontend": "characters"}
    info = preprocess(corpus, tmp_path / "dump", like=tmp_path, overrides=changes, workers=1).info
    assert (info.features, info.speakers) == (FEATURES, ("default",)) and "AH0" not in info.symbols


@pytest.mark.parametrize(
    ("own", "changes", "wanted"),
    [
        (TEXT, {"text.lexicon": {"a": "b"}}, replace(TEXT, lexicon={**TEXT.lexicon, "a": "b"})),
        (TEXT, {"text.language": "fr"}, TextSettings("characters", "fr")),
        (TEXT, {"text.frontend": "phonemes"}, TextSettings("phonemes", "de")),
        (TextSettings("english"), {"text.language": "de"}, TextSettings("auto", "de")),
    ],
)
def test_the_front_end_and_lexicon_are_kept_where_they_fit(own, changes, wanted, base):
    model = replace(StoredModel.open(base), spec=tiny_spec(text=own, symbols=SYMBOLS))
    assert load_settings(None, changes, model).text == wanted


@pytest.mark.parametrize("frontend", ["piper", "piper-text", "kokoro"])
def test_an_imported_voice_keeps_its_ids_in_another_language(frontend, base, corpus, tmp_path):
    pytest.importorskip("espeakng_loader")
    symbols = (*SPECIALS, "<unused 4>", *"tgɡaˈ:", "\u0308")
    text = TextSettings(frontend, "en", symbol_map={"G": "g"})
    model = replace(StoredModel.open(base), spec=tiny_spec(text=text, symbols=symbols))
    settings = load_settings(None, {"text.language": "de"}, model)
    dump = prepare([corpus], tmp_path / "dump", settings, base=model, workers=1)
    assert dump.info.text == replace(text, language="de")
    assert dump.info.symbols[: len(symbols)] == symbols and "n" in dump.info.symbols
    for clip in dump.clips:
        tokens = tuple(dump.info.symbols[i] for i in dump.load(clip, "ids"))
        assert tokens == make_frontend(dump.info.text).pronounce(clip.text).tokens


def test_other_features_and_what_is_no_model_are_refused(base, corpus, tmp_path, capsys):
    command = ["preprocess", str(corpus), str(tmp_path / "dump"), "--like"]
    assert main([*command, str(base), "--set=features.hop=32", "--set=features.bands=10"]) == 2
    assert "features.hop is 32, not 64; features.bands is 10, not 20" in capsys.readouterr().err
    assert main([*command, str(corpus)]) == 2
    assert "holds no model" in capsys.readouterr().err
    damaged = shutil.copytree(base, tmp_path / "damaged")
    (damaged / "model.safetensors").write_bytes(b"cut")
    assert main([*command, str(damaged)]) == 2
    assert "Cannot read" in capsys.readouterr().err and not (tmp_path / "dump").exists()
