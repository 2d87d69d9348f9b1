"""The four kinds of text that the teacher reads."""

import csv
import random
import re
from pathlib import Path

_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.?!])(?<!Mrs\.) (?=[A-Z])")
_PLAIN_SENTENCE = re.compile(r"[A-Z][A-Za-z0-9 ,;:'\"$%-]{20,130}[.?!]")


def books(transcripts: Path) -> list[str]:
    """Return whole sentences from LJ Speech's `id|text` rows, which are cut at any pause."""
    rows = transcripts.read_text(encoding="utf-8").splitlines()
    sentences = _SENTENCE_END.split(" ".join(row.split("|")[1] for row in rows))
    return list(filter(_PLAIN_SENTENCE.fullmatch, sentences))


def encyclopedia(table: Path) -> list[str]:
    """Return the short sentences of Wikipedia Homograph Data, which are rich in names and dates."""
    with table.open(encoding="utf-8", newline="") as file:
        sentences = [row["sentence"] for row in csv.DictReader(file, delimiter="\t")]
    return list(filter(_PLAIN_SENTENCE.fullmatch, sentences))


def everyday() -> list[str]:
    """Return the questions, dialogue and modern prose in `text/`."""
    files = sorted(Path(__file__).with_name("text").glob("*.txt"))
    return [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def fragments(sentences: list[str]) -> list[str]:
    """Return single words, numbers, letters, headings and lists, which prose seldom has."""
    words = sorted(set(re.findall(r" ([a-z]{3,10}) ", " ".join(sentences))))
    draw = random.Random(0)

    def fragment() -> str:
        some = draw.sample(words, 5)
        forms = [
            some[0] + draw.choice([".", ".", "", "?", "!"]),
            " ".join(some[: draw.randint(2, 4)]) + draw.choice([".", ""]),
            ", ".join(some[: draw.randint(2, 4)]) + f", and {some[4]}.",
            f"{draw.randrange(10 ** draw.randint(1, 5)):,}.",
            ", ".join(draw.choices("0123456789", k=draw.randint(3, 6))) + ".",
            ".".join(draw.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=draw.randint(1, 4))) + ".",
        ]
        text = draw.choices(forms, weights=[5, 2, 2, 1, 0.5, 1])[0]
        return text[0].upper() + text[1:]

    return list(dict.fromkeys(fragment() for _ in range(3000)))
