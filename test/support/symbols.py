"""The symbols of Piper's voices and of Kokoro, as far as the tests need them, with their ids."""

import json

from tensorflow_tts.importers.piper_config import PiperConfig
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.text.frontends.kokoro import kokoro_symbols
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PAD, SPACE

_PIPER = {
    **dict(zip("_^$ !'(),-.:;?abcdefhijklmnopqrstuvwxyz", range(39), strict=True)),
    **{"æ": 39, "ð": 41, "ŋ": 44, "ɐ": 50, "ɑ": 51, "ɒ": 52, "ɔ": 54, "ə": 59, "ɛ": 61, "ɜ": 62},
    **{"ɡ": 66, "ɪ": 74, "ɹ": 88, "ɾ": 92, "ʁ": 94, "ʃ": 96, "ʊ": 100, "ʌ": 102, "ʒ": 108},
    **{"ˈ": 120, "ˌ": 121, "ː": 122, "θ": 126},
}
_KOKORO = {
    **{"$": 0, ",": 3, ".": 4, " ": 16, "O": 31, "d": 46, "h": 50, "l": 54, "w": 65},
    **{"ə": 83, "ɜ": 87, "ɹ": 123, "ˈ": 156},
    **dict(zip("!?AIQTWabefijkmnopstuvzɑɐɔæðɛɡɪŋʃʊʌθʧˌːᵊ", range(200, 256), strict=False)),
}


def write_piper_config(folder, **changes):
    """Write a voice's JSON file as the oldest versions of Piper did, with `changes` on top."""
    config = {
        "audio": {"sample_rate": 22050},
        "espeak": {"voice": "en"},
        "phoneme_id_map": {s: [i] for s, i in _PIPER.items()} | changes.pop("more_ids", {}),
    }
    path = folder / "voice.onnx.json"
    path.write_text(json.dumps(config | changes))
    return path


def piper_vocabulary(folder, **changes):
    return PiperConfig.read(write_piper_config(folder, **changes)).vocabulary(256, 0)


def kokoro_vocabulary(speakers=("af_heart",), **lexicon):
    text = TextSettings("kokoro", "en-us", lexicon)
    return Vocabulary(text, kokoro_symbols(_KOKORO, 256), speakers)


def spelled(tokens):
    """Return tokens as one string, with no blanks."""
    signs = {PAD: "", SPACE: " ", "<start>": "^", "<end>": "$"}
    return "".join(signs.get(token, token) for token in tokens)
