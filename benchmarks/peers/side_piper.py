"""Piper's side of the comparison."""

import json
from pathlib import Path
from typing import Any

import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice
from turns import cores, listen, serve

REPOSITORY, NAME = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium"


def voice() -> Any:
    graph = hf_hub_download(REPOSITORY, f"{NAME}.onnx")
    config = Path(hf_hub_download(REPOSITORY, f"{NAME}.onnx.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores()
    loaded = PiperVoice(
        session=onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"]),
        config=PiperConfig.from_dict(json.loads(config.read_text(encoding="utf-8"))),
    )
    return lambda request: listen(
        len(chunk.audio_float_array) / chunk.sample_rate for chunk in loaded.synthesize(request[0])
    )


if __name__ == "__main__":
    serve(voice)
