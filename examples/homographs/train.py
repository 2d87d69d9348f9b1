"""Train the homograph classifier, and write its weights into the package.

python examples/homographs/train.py train.tsv [--validate]
"""

import argparse
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from sentences import HERE, Labelled, everyday, wikipedia

from tensorflow_tts.text.english.context import features
from tensorflow_tts.text.english.homographs import WEIGHTS, Reading, readings
from tensorflow_tts.text.frontends.english import EnglishFrontend
from tensorflow_tts.text.marks import tidy
from tensorflow_tts.text.settings import TextSettings

L2 = 0.25
EVERYDAY_WEIGHT, STAND_IN_WEIGHT = 3.0, 0.1
KEPT_WEIGHTS = 60_000

# Words with one usual part of speech. Wherever one occurs, it shows the context of that part of
# speech with no need for a label.
STAND_INS = {
    "noun": "idea door money water city family company problem story kitchen road car morning "
    "music song river village game door food information system area person child street office "
    "weather window letter table garden bridge dinner method death government history ticket",
    "adjective": "good big small happy important different beautiful difficult large strong easy "
    "popular famous similar useful quiet heavy simple serious special expensive busy careful",
    "verb": "make take give get bring keep tell ask send buy eat write provide include create "
    "receive allow prevent choose explain remember forget find see know think go speak learn add "
    "remove improve protect follow continue understand believe develop carry sit meet enjoy",
    "past": "took gave went wrote saw knew ate spoke told brought sent bought kept found heard "
    "taken given written seen eaten spoken made met sold",
    "plural": "ideas doors cities families companies problems stories roads cars songs students "
    "children friends members games areas systems events things books women players",
    "third": "makes takes gives gets brings keeps tells asks sends provides includes creates "
    "allows contains knows thinks goes says follows continues describes requires serves",
}
RIVALS = (("noun", "adjective", "verb", "past"), ("plural", "third"))


class Example(NamedTuple):
    """The keys of each possible reading, the index of the right one, and the example's weight."""

    keys: list[list[int]]
    answer: int
    weight: float


@cache
def items_of(sentence: str) -> list[str]:
    return list(EnglishFrontend(TextSettings()).items(tidy(sentence, []), []))


def labelled_examples(sentences: Iterable[Labelled], weight: float) -> Iterator[Example]:
    for labelled in sentences:
        items, choices = items_of(labelled.sentence), readings().get(labelled.word, [])
        names, index = [reading.name for reading in choices], labelled.find(items)
        if index is not None and labelled.reading in names:
            context = features(items, index)
            keys = [reading.keys(*context) for reading in choices]
            yield Example(keys, names.index(labelled.reading), weight)


def stand_in_examples(sentences: Iterable[str]) -> Iterator[Example]:
    parts = {word: part for part, words in STAND_INS.items() for word in words.split()}
    for items in map(items_of, sentences):
        for index, item in enumerate(items):
            if part := parts.get(item.lower()):
                rivals = next(group for group in RIVALS if part in group)
                shared, _ = features(items, index)
                keys = [Reading(rival, rival, ()).keys(shared, ["bias"]) for rival in rivals]
                yield Example(keys, rivals.index(part), STAND_IN_WEIGHT)


def fit(examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted keys and the values of the largest weights of a softmax regression."""
    rows = [keys for example in examples for keys in example.keys]
    keys, columns = np.unique(np.concatenate(rows).astype(np.uint32), return_inverse=True)
    edges = np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_array((np.ones(len(columns)), columns, edges))
    sizes = np.array([len(example.keys) for example in examples])
    starts = np.cumsum(sizes) - sizes
    right = starts + [example.answer for example in examples]
    weights = np.array([example.weight for example in examples])

    def solve(matrix: sparse.csr_array, start: np.ndarray, steps: int) -> np.ndarray:
        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            scores = matrix @ values
            totals = np.logaddexp.reduceat(scores, starts)
            errors = np.exp(scores - totals.repeat(sizes)) * weights.repeat(sizes)
            errors[right] -= weights
            value = weights @ (totals - scores[right]) + L2 * values @ values / 2
            return value, errors @ matrix + L2 * values

        options = {"maxiter": steps, "maxcor": 5}
        return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x

    values = solve(matrix, np.zeros(len(keys)), 60)
    # The weights that are kept are trained further, to make up for the others.
    importance = np.abs(values) * np.bincount(columns) ** 0.5
    kept = np.sort(np.argsort(-importance, kind="stable")[:KEPT_WEIGHTS])
    return keys[kept], solve(matrix[:, kept], values[kept], 100).astype(np.float16)


def accuracy(examples: list[Example], keys: np.ndarray, values: np.ndarray) -> float:
    weights = dict(zip(keys.tolist(), values.tolist(), strict=True))
    scores = ([sum(weights.get(key, 0) for key in row) for row in e.keys] for e in examples)
    return np.mean([np.argmax(row) == e.answer for row, e in zip(scores, examples, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="Wikipedia Homograph Data, as one table")
    parser.add_argument(
        "--validate", action="store_true", help="score on a second tenth, and write nothing"
    )
    args = parser.parse_args()
    data = list(wikipedia(args.data))
    training = [labelled for labelled in data if labelled.tenth > args.validate]
    written = list(everyday("everyday_train.tsv"))
    unlabelled = [labelled.sentence for labelled in training + written]
    for name in ("conversation.txt", "prose.txt"):
        unlabelled += (HERE.parent / "bundled_voice/text" / name).read_text("utf-8").splitlines()
    examples = [
        *labelled_examples(training, 1.0),
        *labelled_examples(written, EVERYDAY_WEIGHT),
        *stand_in_examples(unlabelled),
    ]
    keys, values = fit(examples)
    if args.validate:
        validation = list(labelled_examples((one for one in data if one.tenth == 1), 1.0))
        print(f"{accuracy(validation, keys, values):.1%} of {len(validation)} are right")
    else:
        np.savez_compressed(WEIGHTS, keys=keys, values=values)
        print(f"Wrote {WEIGHTS} from {len(examples):,} examples")


if __name__ == "__main__":
    main()
