"""Score the English front end on homograph sentences that were not trained on.

    python examples/homographs/score.py train.tsv

It uses only the front end's output, so it also scores another version of the package that comes
first on PYTHONPATH. The phones count as the reading that they are nearest to. A tie is wrong, and
so is a homograph that is not a word of its own in the output.
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from sentences import HERE, Labelled, everyday, wikipedia

from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

TABLE = HERE.parents[1] / "tensorflow_tts/text/english/homographs.tsv"
PHONES = dict(line.split("\t")[::2] for line in TABLE.read_text("utf-8").splitlines()[1:])
FRONTEND = make_frontend(TextSettings())


def likeness(first: Sequence[str], second: Sequence[str]) -> float:
    """Compare phones, with secondary stress as none and all reduced vowels as one."""
    plain = (re.sub("(AH|IH|UH)0", "@", " ".join(p).replace("2", "0")) for p in (first, second))
    return SequenceMatcher(None, *(phones.replace("1", " 1").split() for phones in plain)).ratio()


def is_right(labelled: Labelled) -> bool:
    spoken = FRONTEND.pronounce(re.sub("[{}]", " ", labelled.sentence))
    index = labelled.find([word.text for word in spoken.words])
    if index is None:
        return False
    said = spoken.tokens[spoken.words[index].start : spoken.words[index].end]
    stem = labelled.reading.partition("_")[0]
    scores = {
        name: likeness(said, phones.split())
        for name, phones in PHONES.items()
        if name.partition("_")[0] == stem
    }
    return scores.pop(labelled.reading) > max(scores.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="Wikipedia Homograph Data, as one table")
    data = list(wikipedia(parser.parse_args().data))
    test = [labelled for labelled in data if labelled.tenth == 0]
    for name, sentences in (("Wikipedia", test), ("Everyday", [*everyday("everyday_test.tsv")])):
        right = sum(map(is_right, sentences))
        print(f"{name}: {right} of {len(sentences)}, {right / len(sentences):.1%}")
    counts = Counter((labelled.word, labelled.reading) for labelled in data if labelled.tenth)
    commonest = {word: reading for (word, reading), _ in reversed(counts.most_common())}
    right = sum(commonest[labelled.word] == labelled.reading for labelled in test)
    print(f"Wikipedia, always the commonest reading: {right / len(test):.1%}")


if __name__ == "__main__":
    main()
