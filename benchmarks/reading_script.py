"""Measure how well each opening part of `record`'s script covers the sounds of English.

    python benchmarks/reading_script.py TEXT [--sort]

TEXT is a large English text with a sentence on each line, such as LJSpeech's `metadata.csv`. It
tells how often each phone and diphone occurs. `--sort` first puts the script in its best order.
"""

import argparse
import collections
import itertools
from pathlib import Path

from tensorflow_tts.server.prompts import SCRIPT, read_prompts
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.text.settings import TextSettings

Diphone = tuple[str, str]


def diphones(frontend: Frontend, text: str) -> list[Diphone]:
    """Return each pair of neighbouring phones, without stress. A pause counts as a phone."""
    phones = ["_"]
    for word in frontend.pronounce(text).words:
        phones += [phone.rstrip("012") for phone in word.phonemes] + ["_"] * bool(word.punctuation)
    return list(itertools.pairwise(phones))


def sort_script(script: dict[str, list[Diphone]]) -> list[str]:
    """Keep the greeting first. Then always take the sentence with most that is new for its size."""
    seen: collections.Counter[object] = collections.Counter()

    def units(text: str) -> set[object]:
        return {*script[text], *(phone for phone, _ in script[text])}

    def gain(text: str) -> float:
        # A new phone is worth several new pairs, and each repeat is worth half the one before.
        worth = (0.5 ** seen[unit] * (5 if isinstance(unit, str) else 1) for unit in units(text))
        return sum(sorted(worth)) / len(script[text])

    order, rest = [], list(script)
    while rest:
        order.append(max(rest, key=gain) if order else rest[0])
        rest.remove(order[-1])
        seen.update(units(order[-1]))
    return order


def main() -> None:
    """Print the coverage of several opening parts."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("text", type=Path)
    parser.add_argument("--sort", action="store_true")
    args = parser.parse_args()
    frontend = make_frontend(TextSettings())
    script = {text: diphones(frontend, text) for text in read_prompts(None)}
    order = sort_script(script) if args.sort else list(script)
    if args.sort:
        notes = [line for line in SCRIPT.read_text("utf-8").splitlines() if line.startswith("#")]
        SCRIPT.write_text("\n".join([*notes, *order]) + "\n", "utf-8")
    lines = args.text.read_text("utf-8").splitlines()[::5]
    usual = collections.Counter(
        pair for line in lines for pair in diphones(frontend, line.rpartition("|")[2])
    )
    print("sentences  words  phones  diphones  share of the text's diphones")
    for count in (10, 20, 50, 100, 150, len(order)):
        pairs = {pair for text in order[:count] for pair in script[text]}
        words = sum(len(text.split()) for text in order[:count])
        phones = {phone for phone, _ in pairs} - {"_"}
        share = sum(usual[pair] for pair in pairs) / usual.total()
        print(f"{count:9}  {words:5}  {len(phones):6}  {len(pairs):8}  {share:.1%}")


if __name__ == "__main__":
    main()
