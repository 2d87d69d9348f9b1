"""Speaks with a Piper export in the real Piper or in sherpa-onnx.

Each runs in a process of its own: Piper is GPL, and sherpa-onnx brings its own ONNX Runtime.
Usage: other_runtimes.py piper|sherpa GRAPH OUT.npz, with a JSON list of requests on standard
input. A request has `text`, and may have `speaker`, `length_scale` and `noise`.
"""

import json
import sys
from pathlib import Path

import numpy as np


def with_piper(graph, requests):
    from piper import PiperVoice, SynthesisConfig

    voice = PiperVoice.load(graph)
    for request in requests:
        config = SynthesisConfig(
            speaker_id=voice.config.speaker_id_map.get(request.get("speaker")),
            length_scale=request.get("length_scale"),
            noise_scale=request.get("noise"),
            noise_w_scale=request.get("noise"),
            normalize_audio=False,
        )
        chunks = list(voice.synthesize(request["text"], config))
        audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
        yield audio, [each for chunk in chunks for each in chunk.phoneme_ids]


def with_sherpa(graph, requests):
    import sherpa_onnx

    files = {"model": graph, "tokens": graph.with_name("tokens.txt")}
    if graph.with_name("lexicon.txt").exists():
        files["lexicon"] = graph.with_name("lexicon.txt")
    vits = sherpa_onnx.OfflineTtsVitsModelConfig(**{key: str(files[key]) for key in files})
    model = sherpa_onnx.OfflineTtsModelConfig(vits=vits)
    engine = sherpa_onnx.OfflineTts(sherpa_onnx.OfflineTtsConfig(model))
    speakers = json.loads(Path(f"{graph}.json").read_bytes())["speaker_id_map"]
    for request in requests:
        config = sherpa_onnx.GenerationConfig()
        config.sid, config.silence_scale = speakers.get(request.get("speaker"), 0), 1
        config.speed = 1 / request.get("length_scale", 1)
        yield np.float32(engine.generate(request["text"], config).samples), []


if __name__ == "__main__":
    speak = {"piper": with_piper, "sherpa": with_sherpa}[sys.argv[1]]
    results = speak(Path(sys.argv[2]), json.load(sys.stdin))
    np.savez(sys.argv[3], *(array for result in results for array in result))
