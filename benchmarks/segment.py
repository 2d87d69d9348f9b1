"""Join a corpus into one noisy M4A, run `tensorflow-tts segment` on it, and score the clips.

    python benchmarks/segment.py CORPUS FOLDER [--minutes 10] [--seed 0] [--snr 25]

The recording has a spoken opening that the text lacks and uneven pauses. For every five minutes it
also has a false start, a whole retake, a skipped sentence and a sentence with one word misread.
A corpus that is too short is repeated. FOLDER gets memo.m4a, memo.txt, truth.json, the segmented
`corpus`, and `original`, which holds the same clips uncut and without noise. Other options go to
`segment`. A second run in the same FOLDER uses the recogniser's cached output, so time the first.
"""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Generator
from pathlib import Path

import av
import numpy as np

from tensorflow_tts.audio.reading import read_audio
from tensorflow_tts.audio.trimming import TrimSettings, speech_bounds
from tensorflow_tts.corpus import check

RATE = 44_100
# Sound within 30 dB of a clip's loudest is speech, which no cut may touch.
SPEECH = TrimSettings(threshold_db=30, margin_seconds=0)
FAULTS = ("false start", "retake", "skipped", "misread")
# The children of this small process are the command and its recogniser.
MEASURED = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"CPU: {usage.ru_utime + usage.ru_stime:.0f} s. Largest process: {usage.ru_maxrss >> 10} MB.")
sys.exit(status)
"""


def words(text: str) -> list[str]:
    """Return the words of a text, without case or punctuation."""
    return re.findall(r"\w+", text.lower())


def takes(
    corpus: Path, minutes: float, rng: np.random.Generator
) -> Generator[dict, float | None, None]:
    """Yield what is said and written, in order. Each take's length is sent back."""
    clips = [(row.audio, row.text) for row, _ in check(corpus).clips]
    first = int(rng.integers(len(clips)))
    clips = clips[first:] + clips[:first]
    yield {"kind": "opening", "path": clips.pop()[0], "text": ""}
    vocabulary = sorted({word for _, text in clips for word in words(text) if len(word) > 3})
    rounds = max(1, round(minutes / 5))
    kinds = rng.permutation(FAULTS * rounds).tolist()
    due = ((np.arange(len(kinds)) + rng.uniform(0.2, 0.8)) * 60 * minutes / len(kinds)).tolist()
    seconds = 0.0
    for path, text in itertools.cycle(clips):
        if seconds > 60 * minutes:
            return
        kind, said = "read", text
        if due and seconds > due[0]:
            kind, due = kinds.pop(), due[1:]
        if kind in ("false start", "retake"):
            seconds += yield {"kind": kind, "path": path, "text": ""}
            kind = "read"
        elif kind == "misread":
            spans = [match.span() for match in re.finditer(r"\w{4,}", text)] or [(0, 0)]
            start, stop = spans[rng.integers(len(spans))]
            other = rng.choice(vocabulary)
            text = text[:start] + (other.upper() if text.isupper() else other) + text[stop:]
        seconds += yield {"kind": kind, "path": path, "text": text, "said": said}


def build(corpus: Path, folder: Path, minutes: float, seed: int, snr: float) -> None:
    """Write the recording, its text, and where each take lies in it."""
    rng, truth, length = np.random.default_rng(seed), [], 0
    (folder / "original" / "wavs").mkdir(parents=True)
    with av.open(str(folder / "memo.m4a"), "w") as container:
        track = container.add_stream("aac", rate=RATE, layout="mono", bit_rate=96_000)
        script, seconds, level = takes(corpus, minutes, rng), None, None
        while take := _next(script, seconds):
            audio, seconds = read_audio(take["path"], RATE), 0.0
            first, stop = speech_bounds(audio, RATE, SPEECH)
            level = level or float(audio[first:stop].std())
            if take["kind"] == "false start":
                stop = first + int((stop - first) * rng.uniform(0.3, 0.6))
                audio = audio[:stop]
            times = {"start": (length + first) / RATE, "end": (length + stop) / RATE}
            truth.append(take | times | {"path": str(take["path"])})
            if take["kind"] == "skipped":
                continue
            pause = np.clip(rng.lognormal(np.log(0.5), 0.7), 0.15, 3)
            audio = np.pad(audio, (0, int(pause * RATE)))
            audio = 0.7 * (audio + level * 10 ** (-snr / 20) * _noise(length, len(audio), rng))
            frame = av.AudioFrame.from_ndarray(audio[None].astype(np.float32), "flt", "mono")
            frame.rate, frame.pts = RATE, length
            container.mux(track.encode(frame))
            length, seconds = length + len(audio), len(audio) / RATE
        container.mux(track.encode())
    (folder / "memo.txt").write_text(" ".join(t["text"] for t in truth if t["text"]), "utf-8")
    (folder / "truth.json").write_text(json.dumps(truth, indent=1))
    read = {Path(take["path"]): take["text"] for take in truth if take["kind"] == "read"}
    for path in read:
        shutil.copy(path, folder / "original" / "wavs")
    rows = "".join(f"{path.stem}|{text}\n" for path, text in read.items())
    (folder / "original" / "metadata.csv").write_text(rows, "utf-8")


def _next(script: Generator[dict, float | None, None], seconds: float | None) -> dict | None:
    try:
        return script.send(seconds)
    except StopIteration:
        return None


def _noise(start: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return pink noise with mains hum, of unit power."""
    spectrum = np.fft.rfft(rng.standard_normal(2 ** int(np.ceil(np.log2(count)))))
    pink = np.fft.irfft(spectrum / np.sqrt(np.linspace(50, RATE / 2, len(spectrum))))[:count]
    hum = np.sin(2 * np.pi * 100 * (start + np.arange(count)) / RATE)
    return np.sqrt(0.75) * pink / pink.std() + np.sqrt(0.5) * hum


def score(folder: Path, corpus: Path) -> dict[str, int]:
    """Count the takes recovered whole, the wrong transcripts, and the cuts in a take's speech.

    A long take must be cut at a pause inside it. Those cuts count as `inner_cuts`, and as
    `cuts_in_sound` too if the original is within 25 dB of its speech level there.
    """
    truth = json.loads((folder / "truth.json").read_text())
    said = [take for take in truth if take["kind"] != "skipped"]
    clips = json.loads((corpus / "segments.json").read_text())["clips"]
    counts = dict.fromkeys(("wrong", "inner_cuts", "cuts_in_sound"), 0)
    found: dict[float, list[str]] = {take["start"]: [] for take in said}
    for clip in clips:
        own = [t for t in said if t["start"] < clip["end"] and t["end"] > clip["start"]]
        inner = [
            [take for take in own if take["start"] + 0.3 < clip[side] < take["end"] - 0.3]
            for side in ("start", "end")
        ]
        for take, side in itertools.product(own, ("start", "end")):
            if take["start"] < clip[side] < take["end"]:
                counts["inner_cuts"] += 1
                counts["cuts_in_sound"] += _is_loud(take, clip[side])
        # A clip's text must be its takes' text, less a start or an end where it is cut inside one.
        start, end = (r"(\w+ )*" if inner[0] else ""), (r"( \w+)*" if inner[1] else "")
        text = " ".join(words(clip["text"]))
        whole = " ".join(words(" ".join(take.get("said", "unwanted") for take in own)))
        for take in own:
            found[take["start"]].append(text)
        if not re.fullmatch(start + re.escape(text) + end, whole):
            counts["wrong"] += 1
            print("Wrong:", clip["id"], clip["text"])
    read = [take for take in said if take["kind"] == "read"]
    whole = [t for t in read if " ".join(words(t["text"])) in " ".join(found[t["start"]])]
    return {"takes": len(read), "recovered": len(whole), "clips": len(clips), **counts}


def _is_loud(take: dict, time: float) -> bool:
    audio = read_audio(Path(take["path"]), RATE)
    first, stop = speech_bounds(audio, RATE, SPEECH)
    at = first + round((time - take["start"]) * RATE)
    around = audio[max(0, at - RATE // 100) : at + RATE // 100]
    return bool(around.std() > 10 ** (-25 / 20) * audio[first:stop].std())


def main() -> None:
    """Build the recording unless it exists, then time the whole command and score its clips."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="one speaker's clips")
    parser.add_argument("folder", type=Path, help="a new folder for the recording and the results")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--snr", type=float, default=25, help="signal-to-noise ratio in dB")
    parser.add_argument("--build-only", action="store_true")
    args, options = parser.parse_known_args()
    if not (args.folder / "truth.json").exists():
        build(args.corpus, args.folder, args.minutes, args.seed, args.snr)
    if not args.build_only:
        corpus = args.folder / "corpus"
        command = [sys.executable, "-m", "tensorflow_tts", "segment", args.folder / "memo.m4a"]
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", MEASURED, *command, corpus, *options], check=True)
        print(f"Wall time: {time.perf_counter() - began:.0f} s.")
        print(score(args.folder, corpus))


if __name__ == "__main__":
    main()
