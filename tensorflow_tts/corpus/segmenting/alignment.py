"""CTC forced alignment that may leave the text and return to it at any word.

Besides the usual letter and blank states, there is a garbage state that accepts any speech at a
fixed cost. Passing through it accounts for an opening, an aside, a retake or a skipped sentence.
"""

from collections.abc import Sequence

import numpy as np

from tensorflow_tts.corpus.segmenting.evidence import BLANK, Evidence

GARBAGE = -1
# Per frame of speech, garbage costs more than the right text does, and less than a wrong one.
_GARBAGE_COST = 3.5
# About ten letters must match to repay these, so that single words are not found by chance.
_JUMP_COST, _EXIT_COST = 25.0, 10.0
# A state is reached from itself or from one or two states before it, or else by this move.
_FROM_GARBAGE = 3


def align(
    evidence: Evidence, spellings: Sequence[str], numbers: np.ndarray, expected: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the Viterbi path: for each frame its word, whether it is a letter, and its cost.

    Args:
        evidence: One window.
        spellings: The letters of each candidate word.
        numbers: The place of each in the text, ascending. Words are returned by these numbers,
            or as `GARBAGE`.
        expected: The number of the word at which the window may start without a jump.
    """
    sizes = np.array([2 * len(letters) for letters in spellings])
    stops = np.cumsum(sizes)
    firsts = stops - sizes
    # The even states are the letters, and each odd one is the blank after a letter.
    columns = np.full(stops[-1], BLANK)
    columns[::2] = [evidence.letters.get(letter, -1) for letter in "".join(spellings)]
    # The second term only breaks ties between copies of a phrase, for the next one in the text.
    distance = np.where(numbers < expected, 2, 1) * np.abs(numbers - expected)
    jumps = _JUMP_COST + 0.1 * np.log1p(distance)
    # The last word of one passage does not lead into the next.
    passage_starts = firsts[np.diff(numbers, prepend=-2) > 1]
    states = _viterbi(evidence.costs, columns, firsts, jumps, passage_starts, numbers == expected)

    in_text = states != GARBAGE
    words = np.searchsorted(stops, states, "right")
    costs = evidence.costs[np.arange(len(states)), np.where(in_text, columns[states], BLANK)]
    return np.where(in_text, numbers[words], GARBAGE), states % 2 == 0, costs


def _viterbi(
    costs: np.ndarray,
    columns: np.ndarray,
    firsts: np.ndarray,
    jumps: np.ndarray,
    passage_starts: np.ndarray,
    is_expected: np.ndarray,
) -> np.ndarray:
    count = len(columns)
    exits = np.append(firsts[1:], count) - 1
    # Row n holds the cost of reaching each state by move n.
    options = np.full((4, count), np.inf)
    moves = np.zeros((len(costs), count), np.int8)
    garbage_sources = np.full(len(costs), GARBAGE)
    scores, garbage = np.full(count, np.inf), 0.0
    # Until the first jump, the expected word may begin for free, after any blanks.
    waiting, expected = 0.0, firsts[is_expected]
    began_freely = np.zeros(len(costs), bool)
    for frame, cost in enumerate(costs):
        options[0], options[1, 1:], options[2, 2::2] = scores, scores[:-1], scores[:-2:2]
        options[1:3, passage_starts] = np.inf
        options[_FROM_GARBAGE, firsts] = garbage + jumps
        if waiting < garbage + _JUMP_COST:
            options[_FROM_GARBAGE, expected], began_freely[frame] = waiting, True
        leaving = exits[scores[exits].argmin()]
        if scores[leaving] + _EXIT_COST < garbage:
            garbage, garbage_sources[frame] = scores[leaving] + _EXIT_COST, leaving
        moves[frame] = options.argmin(axis=0)
        scores = options.min(axis=0) + cost[columns]
        garbage += min(cost[BLANK], _GARBAGE_COST)
        waiting += cost[BLANK]

    path = np.full(len(costs), GARBAGE)
    state = exits[scores[exits].argmin()]
    state = state if scores[state] <= garbage else GARBAGE
    for frame in reversed(range(len(costs))):
        path[frame] = state
        if state == GARBAGE:
            state = garbage_sources[frame]
        elif moves[frame, state] != _FROM_GARBAGE:
            state -= int(moves[frame, state])
        elif began_freely[frame] and state in expected:
            break
        else:
            state = GARBAGE
    return path
