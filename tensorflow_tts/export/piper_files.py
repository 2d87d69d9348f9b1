"""What describes a voice to Piper and to sherpa-onnx."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from tensorflow_tts.core.files import write_text
from tensorflow_tts.export.piper_text import PiperText
from tensorflow_tts.export.text_kit import LICENSE, lexicon_entries, write_cmudict_license
from tensorflow_tts.store.model import DataSpec
from tensorflow_tts.text.documents.phonemes import to_ipa

GRAPH, CONFIG, TOKENS, LEXICON = "voice.onnx", "voice.onnx.json", "tokens.txt", "lexicon.txt"


class Scales(NamedTuple):
    """Piper's three controls, in the order of its `scales`."""

    noise: float
    length: float
    duration_noise: float


def write_descriptions(spec: DataSpec, text: PiperText, scales: Scales, folder: Path) -> list[str]:
    """Write the files that go beside the graph, and return their names."""
    config = json.dumps(_config(spec, text, scales), ensure_ascii=False, indent=1)
    write_text(folder / CONFIG, config + "\n")
    # sherpa-onnx takes one code point and one id a line, and no white space but the space.
    lines = [
        f"{symbol} {ids[0]}\n"
        for symbol, ids in text.id_map.items()
        if len(symbol) == len(ids) == 1 and (symbol == " " or not symbol.isspace())
    ]
    write_text(folder / TOKENS, "".join(lines))
    if spec.text.resolved().frontend != "english":
        return [CONFIG, TOKENS]
    # From version 2, sherpa-onnx has no espeak-ng and looks words up.
    entries = sorted(lexicon_entries(spec).items())
    lines = [f"{word} || {lexicon_spelling(phones)}\n" for word, phones in entries]
    write_text(folder / LEXICON, "".join(lines))
    write_cmudict_license(folder)
    return [CONFIG, TOKENS, LEXICON, LICENSE]


def lexicon_spelling(phones: str) -> str:
    """Write ARPAbet in IPA that the graph's rules turn back into the same phones."""
    # A silent mark after each vowel keeps away the rules that correct espeak-ng by context.
    return " ".join(to_ipa(phone) + "ˑ" * phone[-1].isdigit() for phone in phones.split())


def metadata(spec: DataSpec, text: PiperText) -> dict[str, str]:
    """Return what sherpa-onnx reads from the graph's own file."""
    values: dict[str, Any] = {
        "model_type": "vits",
        "comment": "piper",
        "language": spec.text.language,
        "n_speakers": len(spec.speakers),
        "sample_rate": spec.features.sample_rate,
    }
    if text.espeak_voice:
        values |= {"voice": text.espeak_voice, "has_espeak": 1}
    else:
        pad, start, end = (text.id_map[symbol][0] for symbol in "_^$")
        values |= {"frontend": "characters", "add_blank": 1, "blank_id": pad, "pad_id": pad}
        values |= {"use_eos_bos": 1, "bos_id": start, "eos_id": end}
    return {key: str(value) for key, value in values.items()}


def _config(spec: DataSpec, text: PiperText, scales: Scales) -> dict[str, Any]:
    code = "en-us" if spec.text.resolved().frontend == "english" else spec.text.language_code
    family, _, region = code.partition("-")
    speakers = spec.speakers if len(spec.speakers) > 1 else ()
    return {
        "audio": {"sample_rate": spec.features.sample_rate},
        # Piper requires this key also of a voice that takes letters.
        "espeak": {"voice": text.espeak_voice or code},
        "language": {"code": f"{family}_{region.upper()}" if len(region) == 2 else family},
        "inference": {
            "noise_scale": scales.noise,
            "length_scale": scales.length,
            "noise_w": scales.duration_noise,
        },
        "hop_length": spec.features.hop,
        "phoneme_type": "espeak" if text.espeak_voice else "text",
        "phoneme_map": {},
        "phoneme_id_map": text.id_map,
        **({"vowel_clusters": text.clusters} if text.clusters else {}),
        "num_symbols": len(text.number),
        "num_speakers": len(spec.speakers),
        "speaker_id_map": {name: index for index, name in enumerate(speakers)},
    }
