"""Show that normalising and splitting take time linear in the length of the text.

Each input is timed at one length and at ten times that length, so linear work gives a ratio near
10 and quadratic work one near 100.

    python benchmarks/normalize.py [--characters N]
"""

import argparse
import time
from collections.abc import Callable

from tensorflow_tts.text import normalize
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.sentences import split_sentences
from tensorflow_tts.text.settings import TextSettings

# Prose, and then runs of the kinds that make regular expressions backtrack.
INPUTS = {
    "prose": "The mill stood by the river, and nobody in the town could say who had built it. ",
    "figures": "Dr. Fox paid $8.75 on March 3, 1998 at 7:45 p.m. for 2 1/2 kg (No. 5). ",
    "digits": "7",
    "groups": "111,",
    "decimals": "1.",
    "ranges": "1-",
    "letters": "ab",
    "capitals": "AI",
    "initials": "A. ",
    "hosts": "a.b-",
    "mail": "a@",
    "stops": ".",
    "braces": "{ ",
    "lines": "a\n",
    "spaces": " ",
    "tags": "<a ",
    "links": "[a](",
    "stutters": "a-",
    "sums": "9 - ",
    "items": "1. a 2. ",
    "accents": "\u0301\u0323",
}


def seconds(work: Callable[[str], object], unit: str, length: int) -> float:
    text = unit * (length // len(unit))
    start = time.perf_counter()
    work(text)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--characters", type=int, default=20_000, help="the shorter length")
    length = parser.parse_args().characters
    steps = {
        "normalize": normalize,
        "German": lambda text: normalize(text, "de"),
        "Polish": lambda text: normalize(text, "pl"),
        "split": lambda text: list(split_sentences(text)),
        "pronounce": make_frontend(TextSettings()).pronounce,
    }
    print(f"{'step':<10} {'input':<9} {'characters/s':>13} {'10x ratio':>10}")
    for step, work in steps.items():
        for name, unit in INPUTS.items():
            seconds(work, unit, 200)  # Compiles patterns and loads data.
            short, long = seconds(work, unit, length), seconds(work, unit, 10 * length)
            print(f"{step:<10} {name:<9} {10 * length / long:>13,.0f} {long / short:>10.1f}")


if __name__ == "__main__":
    main()
