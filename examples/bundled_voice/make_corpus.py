"""Synthesise an LJSpeech-layout corpus with a public Piper voice.

Piper is GPL, so run this from an environment of its own:

    python -m venv work/piper && work/piper/bin/pip install piper-tts huggingface_hub
    work/piper/bin/python examples/bundled_voice/make_corpus.py TRANSCRIPTS work/corpus --minutes 90

TRANSCRIPTS holds `id|text` rows. Clips that exist are kept, so the script can be stopped and run
again, also with a larger --minutes. --short adds what a book seldom has: the questions and phrases
of `phrases.txt`, and single words from the transcripts.
"""

import argparse
import json
import random
import re
import wave
from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice

REPOSITORY = "rhasspy/piper-voices"
VOICES = {
    "us-female": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "us-male": "en/en_US/john/medium/en_US-john-medium",
    "gb-female": "en/en_GB/cori/high/en_GB-cori-high",
}
SINGLE_WORDS = 150


def short_rows(sentences: list[str], shuffler: random.Random) -> list[list[str]]:
    """Return `[id, text]` rows of phrases and single words."""
    phrases = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8").splitlines()
    words = sorted(set(re.findall(r" ([a-z]{3,}) ", " ".join(sentences))))
    texts = phrases + [f"{word.title()}." for word in shuffler.sample(words, SINGLE_WORDS)]
    return [[f"short-{number:04}", text] for number, text in enumerate(texts)]


def load_voice(name: str, threads: int) -> PiperVoice:
    """Download a voice and open it on a fixed number of threads."""
    graph = hf_hub_download(REPOSITORY, f"{VOICES[name]}.onnx")
    config = Path(hf_hub_download(REPOSITORY, f"{VOICES[name]}.onnx.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return PiperVoice(
        session=onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"]),
        config=PiperConfig.from_dict(json.loads(config.read_text(encoding="utf-8"))),
    )


def speak(voice: PiperVoice, text: str, path: Path) -> float:
    """Write the clip unless it exists, and return its length in seconds."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        with wave.open(str(partial), "wb") as clip:
            voice.synthesize_wav(text, clip)
        partial.replace(path)
    with wave.open(str(path)) as clip:
        return clip.getnframes() / clip.getframerate()


def main() -> None:
    parser = argparse.ArgumentParser(description="Synthesise a corpus with a Piper voice.")
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--voice", choices=VOICES, default="us-female")
    parser.add_argument("--minutes", type=float, default=90)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="add questions, phrases and words")
    args = parser.parse_args()

    lines = args.transcripts.read_text(encoding="utf-8").splitlines()
    rows = [line.split("|", 1) for line in lines if "|" in line]
    # Neighbouring rows share a topic; a shuffle covers more words in the same time.
    shuffler = random.Random(list(VOICES).index(args.voice))
    shuffler.shuffle(rows)
    if args.short:
        rows = short_rows([text for _, text in rows], shuffler) + rows

    voice = load_voice(args.voice, args.threads)
    (args.corpus / "wavs").mkdir(parents=True, exist_ok=True)
    seconds, kept = 0.0, []
    for name, text in rows:
        if seconds >= 60 * args.minutes:
            break
        seconds += speak(voice, text, args.corpus / "wavs" / f"{name}.wav")
        kept.append(f"{name}|{text}\n")
    (args.corpus / "metadata.csv").write_text("".join(kept), encoding="utf-8")
    print(f"{len(kept)} clips, {seconds / 60:.1f} minutes, in {args.corpus}")


if __name__ == "__main__":
    main()
