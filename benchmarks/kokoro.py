"""Kokoro's speed and peak memory on LiteRT, beside its ONNX file on ONNX Runtime.

    python benchmarks/kokoro.py model.onnx VOICES EXPORT... [--sentences FILE] [--save DIR]

VOICES is the folder of `.bin` files, and each EXPORT is a TFLite export of the imported model.
Each runs in a process of its own, on the same ids and the same number of threads: that of the
cores it may use, up to four. Choose the cores with `taskset`. It prints one JSON line for each.
`--save` also writes each one's audio, for scoring. It runs on Linux.
"""

import argparse
import json
import os
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soundfile

from tensorflow_tts.importers.kokoro_files import STYLE_LENGTHS
from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.synthesis.loading import find_sources, open_backends

RATE, SPEAKER = 24000, "af_heart"
Speak = Callable[[list[int]], np.ndarray]


def on_onnx_runtime(path: Path, voices: Path) -> Speak:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(len(os.sched_getaffinity(0)), 4)
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    styles = np.fromfile(voices / f"{SPEAKER}.bin", "<f4").reshape(STYLE_LENGTHS, 1, -1)

    def speak(ids: list[int]) -> np.ndarray:
        feed = {"input_ids": np.int64([ids]), "style": styles[len(ids) - 3]}
        return session.run(None, feed | {"speed": np.ones(1, np.float32)})[0].ravel()

    return speak


def on_litert(path: Path) -> Speak:
    encoder, decoder = (open_backends(source)[0] for source in find_sources(path))
    speakers = encoder.info.vocabulary.speakers
    inputs = {"speaker": speakers.index(SPEAKER), "blend": np.zeros(len(speakers))}
    inputs |= {"speed": 1.0, "pitch": 0.0}
    return lambda ids: run_one(decoder, run_one(encoder, {"ids": ids, **inputs}))["audio"]


def measure(path: Path, voices: Path, sentences: list[list[int]], save: Path | None) -> dict:
    started = time.perf_counter()
    speak = on_onnx_runtime(path, voices) if path.suffix == ".onnx" else on_litert(path)
    # LiteRT packs its weights on the first run, so that counts as start-up for both.
    speak(sentences[0][:8])
    ready, work = time.perf_counter(), time.process_time()
    clips = [speak(ids) for ids in sentences]
    elapsed, work = time.perf_counter() - ready, time.process_time() - work
    seconds = sum(map(len, clips)) / RATE
    for number, clip in enumerate(clips if save else []):
        (save / path.name).mkdir(parents=True, exist_ok=True)
        soundfile.write(save / path.name / f"{number:03}.wav", clip, RATE, "FLOAT")
    figures = {
        "start_seconds": ready - started,
        "real_time_factor": elapsed / seconds,
        "cpu_seconds_per_second": work / seconds,
        "longest_sentence_seconds": max(map(len, clips)) / RATE,
        "peak_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
    }
    return {"model": str(path), **{name: round(value, 3) for name, value in figures.items()}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("onnx", type=Path)
    parser.add_argument("voices", type=Path)
    parser.add_argument("exports", type=Path, nargs="+")
    parser.add_argument("--sentences", type=Path, default=Path(__file__).with_name("sentences.txt"))
    parser.add_argument("--save", type=Path)
    args = parser.parse_args()

    chunker = TextChunker.of(find_sources(args.exports[0])[0].vocabulary)
    lines = args.sentences.read_text("utf-8").splitlines()
    sentences = [utterance.ids for line in lines for utterance in chunker.utterances(line)]
    for path in (args.onnx, *args.exports):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            result = pool.submit(measure, path, args.voices, sentences, args.save).result()
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
