import json
import os
import re
import subprocess
import sys
import unicodedata
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from support.deploying import write_rich_voice
from support.marks import absent
from support.models import lively_model, tiny_spec

from tensorflow_tts import InputError, Voice
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.export import export
from tensorflow_tts.export.piper import voice_ids
from tensorflow_tts.export.piper_files import lexicon_spelling
from tensorflow_tts.export.piper_text import PiperText
from tensorflow_tts.export.rewriting import rewrite
from tensorflow_tts.export.rules import RewriteRule
from tensorflow_tts.export.text_kit import lexicon_entries
from tensorflow_tts.legacy import import_model
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import SymbolTable

ENGLISH = "Out of the water, a little bird was singing to her; it's a joy, isn't it?"
DUTCH = "Zij kocht één huis bij de grote rivier, en sjouwde de meubels naar binnen!"


def spec_for(frontend, language, text, **options):
    """Return the description of a voice whose corpus had only this text."""
    settings = TextSettings(frontend, language)
    reader = make_frontend(settings)
    symbols = SymbolTable.build(reader, reader.pronounce(text).tokens).symbols
    return tiny_spec(text=settings, symbols=symbols, **options)


def own_tokens(spec, text):
    return list(make_frontend(spec.text).pronounce(text).tokens)


def tokens_from_ids(spec, ids):
    return [
        spec.symbols[each] for each in voice_ids(tf.constant(ids, tf.int32), PiperText.of(spec))
    ]


def tokens_from(spec, code_points):
    """Lay out code points as Piper does, and return what the graph makes of them."""
    id_map = PiperText.of(spec).id_map
    chars = ["^", *unicodedata.normalize("NFD", code_points), "$"]
    return tokens_from_ids(spec, [each for char in chars for each in id_map[char] + id_map["_"]])


def speak_in(runtime, graph, requests, folder):
    """Return the audio and the ids of each request."""
    environment = dict(os.environ)
    if runtime == "piper":
        if "PIPER_PACKAGES" not in os.environ:
            absent(
                "set PIPER_PACKAGES to the folder of `pip install --no-deps --target F piper-tts`"
            )
        environment["PYTHONPATH"] = os.environ["PIPER_PACKAGES"]
    script, out = Path(__file__).parents[1] / "support/other_runtimes.py", folder / "spoken.npz"
    command = [sys.executable, script, runtime, graph, out]
    subprocess.run(command, input=json.dumps(requests).encode(), env=environment, check=True)
    arrays = list(np.load(out).values())
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def assert_sounds_alike(found, wanted, features):
    """The noise of a source-filter vocoder is another draw, so only spectra can agree."""
    assert found.shape == wanted.shape
    first, second = (log_mel(each / each.std(), features).ravel() for each in (found, wanted))
    assert np.corrcoef(first, second)[0, 1] > 0.95


SOME = st.text("abc", max_size=2)


@settings(max_examples=25)
@given(
    st.lists(
        st.builds(RewriteRule, st.text("abc", min_size=1, max_size=3), SOME, SOME, SOME), min_size=1
    ),
    st.text("abc", min_size=1, max_size=40),
)
def test_rules_rewrite_as_a_regular_expression_does(rules, text):
    ordered = sorted(rules, key=lambda rule: -len(rule.match))
    pattern = "|".join(
        f"{f'(?<=[{before}])' if before else ''}({match}){f'(?=[{after}])' if after else ''}"
        for match, _, before, after in ordered
    )
    wanted = re.sub(pattern, lambda found: ordered[found.lastindex - 1].output, text)
    number = {symbol: index for index, symbol in enumerate("_abc")}
    found = rewrite(tf.constant([number[each] for each in text]), rules, number)
    assert "".join("_abc"[each] for each in found) == wanted


@pytest.mark.parametrize(
    ("ipa", "text"),
    [
        ("həlˈoʊ, wˈɜːld.", "Hello, world."),
        ("ˌaʊɾəv ðə wˈɔːɾɚ; ɐ lˈɪɾəl bˈʌʔn̩?", "Out of the water; a little button?"),
        ("hiːʲ ɪz ɪnðɪʲ ˈoʊld tʃˈɜːtʃ ænd hˈɜːɹiz!", "He is in the old church and hurries!"),
        (" , dʒˈɔɪ  ,. fˈaɪɚ ", "Joy. Fire"),
        ("", ""),
    ],
)
def test_espeaks_english_becomes_the_dictionarys_phones(ipa, text):
    assert tokens_from(tiny_spec(), ipa) == own_tokens(tiny_spec(), text)


def test_the_lexicon_for_sherpa_leads_back_to_the_dictionarys_phones():
    entries = list(lexicon_entries(tiny_spec()).values())[::400]
    ipa = " ".join(lexicon_spelling(phones).replace(" ", "") for phones in entries)
    found = " ".join(tokens_from(tiny_spec(), ipa)[1:-1]).split(" <space> ")
    assert np.mean([one == other for one, other in zip(found, entries, strict=True)]) > 0.99


def test_letters_are_folded_and_composed():
    text = "‘Één’ café - zo’n “IJs-Beer”; NEE!"
    spec = spec_for("characters", "nl", text)
    assert tokens_from(spec, text.replace(" - ", " – ")) == own_tokens(spec, text)


def test_an_imported_voices_replacements_are_in_its_map():
    symbols = ("<pad>", "<start>", "<end>", "<space>", "a", "ɪ", "aɪ", "<unused 7>")
    replaced = {"aɪ": "aɪ", "x": "a ɪ", "y": ""}
    text = PiperText.of(tiny_spec(text=TextSettings("piper", "de", {}, replaced), symbols=symbols))
    assert text.id_map == {"_": [0], "^": [1], "$": [2], " ": [3], "a": [4], "ɪ": [5]} | {
        "aɪ": [6],
        "x": [4, 0, 5],
    }
    assert (text.espeak_voice, text.clusters, text.passes) == ("de", [["a", "ɪ"]], ())


@pytest.mark.parametrize(
    ("source", "vocoder", "message"),
    [
        ("bundled", "griffin-lim", "has no vocoder"),
        ("bundled/vocoder", None, "is a vocoder"),
        ("phonemes", None, "has the phonemes front end"),
    ],
)
def test_what_piper_cannot_run_is_refused(source, vocoder, message, tmp_path):
    if source == "phonemes":
        source = tmp_path / "model"
        save_model(lively_model("vits", spec_for("phonemes", "en", "a b")), source)
    with pytest.raises(InputError, match=message):
        export(source, tmp_path / "out", format="piper", vocoder=vocoder)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_bundled_voice_speaks_in_piper_and_in_sherpa(tmp_path):
    graph = export("bundled", tmp_path / "out", format="piper").models[0].path
    voice, spec, text = Voice.load(), StoredModel.find("bundled").spec, "Hello, my good friend."
    choices = ((voice.speakers[0], 1), (voice.speakers[-1], 2))
    requests = [{"text": text, "speaker": name, "length_scale": scale} for name, scale in choices]
    *in_piper, (_, ids) = speak_in("piper", graph, [*requests, {"text": ENGLISH}], tmp_path)
    for results in (in_piper, speak_in("sherpa", graph, requests, tmp_path)):
        for (audio, _), (name, scale) in zip(results, choices, strict=True):
            wanted = voice.synthesize(text, speaker=name, speed=1 / scale).audio
            assert_sounds_alike(audio, wanted, spec.features)
    likeness = SequenceMatcher(None, tokens_from_ids(spec, ids), own_tokens(spec, ENGLISH), False)
    assert likeness.ratio() > 0.95

    with pytest.raises(InputError, match="for Piper and sherpa-onnx"):
        Voice.load(graph.parent)
    (graph.parent / "notes.txt").write_text("mine")
    save_model(lively_model("melgan"), tmp_path / "vocoder")
    export(tmp_path / "vocoder", graph.parent)
    assert {path.name for path in graph.parent.iterdir()} == {
        "voice.json",
        "vocoder.tflite",
        "notes.txt",
    }


@pytest.mark.slow
def test_a_voice_trained_on_espeaks_phonemes_gets_them_from_piper(tmp_path):
    spec = spec_for("espeak", "nl-NL", DUTCH, embedded=3)
    source = write_rich_voice(tmp_path / "voice", spec)
    graph = export(source, tmp_path / "out", format="piper").models[0].path
    ((audio, ids),) = speak_in("piper", graph, [{"text": DUTCH, "speaker": "bob"}], tmp_path)
    assert tokens_from_ids(spec, ids) == own_tokens(spec, DUTCH)
    assert len(audio) == len(Voice.load(source).synthesize(DUTCH, speaker="bob").audio)


@pytest.mark.slow
def test_a_voice_trained_on_letters_speaks_in_piper_and_in_sherpa(tmp_path):
    text, source = "Zij kocht één huis", tmp_path / "voice"
    spec = spec_for("characters", "nl", text, speakers=("ann",))
    save_model(lively_model("fastspeech", spec), source / "acoustic")
    save_model(lively_model("hifigan", spec), source / "vocoder")
    graph = export(source, tmp_path / "out", format="piper").models[0].path
    wanted = Voice.load(source).synthesize(text).audio
    for runtime in ("piper", "sherpa"):
        ((audio, _),) = speak_in(runtime, graph, [{"text": text}], tmp_path)
        # `Voice` fades the edges.
        np.testing.assert_allclose(audio[40:-40], wanted[40:-40], atol=1e-4)


@pytest.mark.slow
def test_a_piper_voice_that_is_imported_and_exported_gives_its_original_audio(tmp_path):
    from huggingface_hub import hf_hub_download

    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    try:
        original, _ = (hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json"))
    except OSError as error:
        absent(f"{name} cannot be downloaded: {error}")
    model = import_model(original, tmp_path / "model").path
    graph = export(model, tmp_path / "out", format="piper").models[0].path
    before, after = (json.loads(Path(f"{path}.json").read_bytes()) for path in (original, graph))
    for key in ("phoneme_id_map", "espeak", "inference", "num_symbols", "num_speakers"):
        assert after[key] == before[key]
    inputs = onnxruntime.InferenceSession(graph).get_inputs()
    assert [each.name for each in inputs] == ["input", "input_lengths", "scales"]

    requests = [{"text": ENGLISH, "noise": 0}, {"text": "Yes.", "noise": 0, "length_scale": 1.5}]
    wanted, found = (speak_in("piper", path, requests, tmp_path) for path in (original, graph))
    for (one, _), (other, _) in zip(wanted, found, strict=True):
        np.testing.assert_allclose(other, one, atol=1e-3)
