"""Synthesise an LJSpeech-layout corpus with a public Piper voice.

Piper is GPL, so run this from an environment of its own:

    python -m venv work/piper && work/piper/bin/pip install piper-tts huggingface_hub
    work/piper/bin/python examples/bundled_voice/make_corpus.py TRANSCRIPTS work/corpus --minutes 90

TRANSCRIPTS holds `id|text` rows. Clips that exist are kept, so the script can be stopped and run
again, also with a larger --minutes. --short adds what a book seldom has: the questions and phrases
of `phrases.txt`, and single words from the transcripts. --steady makes speech that a small model
can follow closely: Piper draws less at random and speaks more slowly, and half of the time goes to
short sentences remixed from the transcripts.
"""

import argparse
import json
import random
import re
import wave
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig

REPOSITORY = "rhasspy/piper-voices"
VOICES = {
    "us-female": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "us-male": "en/en_US/john/medium/en_US-john-medium",
    "gb-female": "en/en_GB/cori/high/en_GB-cori-high",
}
SINGLE_WORDS = 150
FUNCTION_WORDS = 120
ASKING = {"are", "could", "did", "do", "has", "is", "what", "where", "who", "why", "would"}
STEADY = SynthesisConfig(noise_scale=0.3, noise_w_scale=0.0, length_scale=1.1)


def short_rows(sentences: list[str], shuffler: random.Random) -> list[list[str]]:
    """Return `[id, text]` rows of phrases and single words."""
    phrases = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8").splitlines()
    words = sorted(set(re.findall(r" ([a-z]{3,}) ", " ".join(sentences))))
    texts = phrases + [f"{word.title()}." for word in shuffler.sample(words, SINGLE_WORDS)]
    return [[f"short-{number:04}", text] for number, text in enumerate(texts)]


def remixes(sentences: list[str], shuffler: random.Random) -> Iterator[str]:
    """Yield runs of a few words as sentences, with most content words swapped for others.

    A book repeats its own few topics, and seldom ends a sentence. Short words drawn evenly from
    its vocabulary meet many more neighbours, and each has its turn at the end.
    """
    counts = Counter(re.findall(r"(?<= )[a-z]+(?= )", " ".join(sentences)))
    common = {word for word, _ in counts.most_common(FUNCTION_WORDS)}
    content = sorted(word for word in counts.keys() - common if 3 <= len(word) <= 7)
    while True:
        words = re.findall(r"[a-z']+", shuffler.choice(sentences).lower())
        start = shuffler.randrange(len(words))
        run = words[start : start + shuffler.randint(5, 11)]
        if len(run) < 4 or run[0] not in common or run[-1] in common:
            continue
        run = [
            word if word in common or shuffler.random() < 0.15 else shuffler.choice(content)
            for word in run
        ]
        yield " ".join(run).capitalize() + ("?" if run[0] in ASKING else ".")


def with_remixes(rows: list[list[str]], shuffler: random.Random) -> list[list[str]]:
    """Put two remixes, which together are about as long, after each `[id, text]` row."""
    texts = remixes([text for _, text in rows], shuffler)
    return [
        row
        for name, text in rows
        for row in ([name, text], [f"{name}-a", next(texts)], [f"{name}-b", next(texts)])
    ]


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


def speak(voice: PiperVoice, text: str, path: Path, manner: SynthesisConfig | None) -> float:
    """Write the clip unless it exists, and return its length in seconds."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        with wave.open(str(partial), "wb") as clip:
            voice.synthesize_wav(text, clip, manner)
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
    parser.add_argument("--steady", action="store_true", help="even speech, and remixed text")
    args = parser.parse_args()

    lines = args.transcripts.read_text(encoding="utf-8").splitlines()
    rows = [line.split("|", 1) for line in lines if "|" in line]
    # Neighbouring rows share a topic; a shuffle covers more words in the same time.
    shuffler = random.Random(list(VOICES).index(args.voice))
    shuffler.shuffle(rows)
    first = short_rows([text for _, text in rows], shuffler) if args.short else []
    rows = first + (with_remixes(rows[::-1], shuffler) if args.steady else rows)
    manner = STEADY if args.steady else None

    voice = load_voice(args.voice, args.threads)
    (args.corpus / "wavs").mkdir(parents=True, exist_ok=True)
    seconds, kept = 0.0, []
    for name, text in rows:
        if seconds >= 60 * args.minutes:
            break
        seconds += speak(voice, text, args.corpus / "wavs" / f"{name}.wav", manner)
        kept.append(f"{name}|{text}\n")
    (args.corpus / "metadata.csv").write_text("".join(kept), encoding="utf-8")
    print(f"{len(kept)} clips, {seconds / 60:.1f} minutes, in {args.corpus}")


if __name__ == "__main__":
    main()
