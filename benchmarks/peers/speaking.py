"""Synthesis: single models on the same weights, and whole voices on the same sentences."""

import statistics
import subprocess
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from old_models import FRAMES_A_TOKEN, TACOTRON_FRAMES, is_vocoder
from turns import Bench, Side, print_header, print_row, total

SENTENCES = Path(__file__).parents[1] / "sentences.txt"
_KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
_FRAMES = {"tacotron2": TACOTRON_FRAMES, "hifigan": 100, "parallel-wavegan": 64}
_USUAL_FRAMES = 400
_ROUNDS = 5
_STARTS = 3
# How many sentences are said whole, and how many are streamed.
_WHOLE, _STREAMED = 40, 20


def _imported(bench: Bench, name: str) -> Path:
    """Return a folder with the old project's checkpoint, and ours of it in `imported/`."""
    folder = bench.scratch / name
    if not folder.exists():
        for words in (("old", "checkpoint", name), ("ours", "importer")):
            side = Side(bench, *words, folder)
            side.ask()
            side.close()
    return folder


def compare_models(bench: Bench) -> None:
    print_header("One model, same weights", "Frames", "Ours, s", "1.8, s", "Ratio")
    for name in bench.models:
        folder, frames = _imported(bench, name), _FRAMES.get(name, _USUAL_FRAMES)
        random = np.random.default_rng(0)
        ids = random.integers(1, 149, (1, frames // FRAMES_A_TOKEN), np.int32)
        mel = random.standard_normal((1, frames, 80), np.float32)
        np.save(folder / "input.npy", mel if is_vocoder(name) else ids)
        sides = [Side(bench, side, "model", name, folder) for side in ("ours", "old")]
        turns = [[side.ask() for side in sides] for _ in range(1 + _ROUNDS)][1:]
        for side in sides:
            side.close()
        if len(lengths := {answer["length"] for turn in turns for answer in turn}) > 1:
            raise SystemExit(f"{name} gave different lengths: {sorted(lengths)}.")
        ours, old = (
            statistics.median(answer["seconds"] for answer in answers)
            for answers in zip(*turns, strict=True)
        )
        print_row(f"`{name}`", str(frames), f"{ours:.3f}", f"{old:.3f}", f"{old / ours:.2f}")


def compare_with_piper(bench: Bench) -> None:
    imported = "piper:en_US-ljspeech-medium"
    # Its first use downloads and converts it, which is no part of a cold start.
    load = f"from tensorflow_tts import Voice; Voice.load({imported!r})"
    subprocess.run([bench.pythons["ours"], "-c", load], check=True)
    voices = {
        "Piper medium": ("piper", "voice"),
        "The same voice, imported": ("ours", "voice", imported),
        "Bundled voice": ("ours", "voice", "bundled"),
    }
    _race(bench, voices)


def compare_with_kokoro(bench: Bench) -> None:
    graph, _ = (hf_hub_download(_KOKORO, name) for name in ("onnx/model.onnx", "tokenizer.json"))
    model, exported = bench.scratch / "kokoro", bench.scratch / "kokoro-float32"
    _command(bench, "import", graph, model, "--voices", bench.kokoro_voices)
    _command(bench, "export", model, exported)
    voices = {
        "Kokoro on ONNX Runtime": ("kokoro", "voice", graph, bench.kokoro_voices, exported),
        "The same voice, imported": ("ours", "voice", exported),
    }
    for kind in ("float16", "int8"):
        _command(bench, "export", model, bench.scratch / kind, "--quantize", kind)
        voices[f"Imported, with `--quantize {kind}`"] = ("ours", "voice", bench.scratch / kind)
    _race(bench, voices | {"Bundled voice": ("ours", "voice", "bundled")})


def compare_voices(bench: Bench) -> None:
    pair = [_imported(bench, name) for name in ("fastspeech2", "mb-melgan")]
    acoustic, vocoder = (folder / "imported" for folder in pair)
    exported, quantised = bench.scratch / "exported", bench.scratch / "quantised"
    for options in ([exported], [quantised, "--quantize", "int8"]):
        _command(bench, "export", "--vocoder", vocoder, acoustic, *options)
    _race(
        bench,
        {
            "1.8: FastSpeech 2, Multi-band MelGAN": ("old", "voice", *pair),
            "The same weights, on Keras": ("ours", "voice", acoustic, vocoder),
            "The same weights, on LiteRT": ("ours", "voice", exported),
            "On LiteRT, with `--quantize int8`": ("ours", "voice", quantised),
        },
    )


def _command(bench: Bench, *words: str | Path) -> None:
    program = [bench.pythons["ours"], "-m", "tensorflow_tts"]
    subprocess.run([*program, *words], check=True, stdout=subprocess.DEVNULL)


def _race(bench: Bench, voices: dict[str, tuple]) -> None:
    """Print a row for each voice. Ratios are to the first."""
    texts = SENTENCES.read_text(encoding="utf-8").splitlines()[:_WHOLE]
    sides, starts = {}, {name: [] for name in voices}
    for _ in range(_STARTS):
        for name, words in voices.items():
            if name in sides:
                sides[name].close()
            sides[name] = Side(bench, *words)
            starts[name].append(sides[name].warm_up([texts[0], False]))
    whole, streamed = (
        zip(*[[side.ask([text, live]) for side in sides.values()] for text in part], strict=True)
        for live, part in ((False, texts), (True, texts[:_STREAMED]))
    )
    print_header(
        "Voice", "Real-time factor", "Ratio", "First 200 ms, ms", "Cold start, s", "Peak memory, MB"
    )
    factors = []
    for (name, side), answers, streams in zip(sides.items(), whole, streamed, strict=True):
        factors.append(total(answers, "seconds") / total(answers, "audio"))
        print_row(
            *(name, f"{factors[-1]:.4f}", f"{factors[0] / factors[-1]:.2f}"),
            f"{1000 * statistics.median(answer['first'] for answer in streams):.0f}",
            *(f"{statistics.median(starts[name]):.2f}", f"{side.peak_memory():,.0f}"),
        )
        side.close()
