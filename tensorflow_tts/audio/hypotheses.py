"""What the two kinds of recogniser report about a stretch of audio. Times are in seconds."""

from typing import NamedTuple

import numpy as np


class Emissions(NamedTuple):
    """The output of a CTC model.

    Attributes:
        symbols: The model's alphabet. The blank is "", and the end of a word is " ".
        log_probs: `[frames, symbols]`.
        times: The middle of each frame.
    """

    symbols: np.ndarray
    log_probs: np.ndarray
    times: np.ndarray


class TimedTokens(NamedTuple):
    """The output of Whisper.

    Attributes:
        texts: The tokens, which join to give the transcript.
        probabilities: How sure the model is of each token.
        times: A moment at which each token is being said.
    """

    texts: np.ndarray
    probabilities: np.ndarray
    times: np.ndarray
