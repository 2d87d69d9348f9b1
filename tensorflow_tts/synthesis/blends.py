"""Blends of speakers, written as `af_heart:0.6,af_bella:0.4`."""

import math
from collections.abc import Sequence

from tensorflow_tts.core.errors import VoiceError, listing, suggest


def speaker_shares(text: str, speakers: Sequence[str]) -> dict[str, float]:
    """Return the speakers that a name or a blend stands for, in its order.

    A part without a weight has the weight 1. The shares are the weights over their sum.
    """
    if text in speakers:
        return {text: 1.0}
    weights: dict[str, float] = {}
    for part in map(str.strip, text.split(",")):
        name, colon, number = part.rpartition(":")
        name, number = (name.strip(), number) if colon and part not in speakers else (part, "1")
        if name not in speakers:
            if weights and name.replace(".", "").isdigit():
                raise _bad_weight(text, f"{name!r} is no speaker")
            hint = suggest(name, speakers)
            known = f"Its speakers are {listing(speakers, 30)}. " if hint.endswith("?") else ""
            raise VoiceError(f"The voice has no speaker {name!r}. {known}{hint}")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise _bad_weight(text, f"the weight of {name} is {number!r}")
        weights[name] = weights.get(name, 0.0) + weight
    total = sum(weights.values())
    if not 0 < total < math.inf:
        raise _bad_weight(text, f"the weights add up to {total:g}")
    return {name: weight / total for name, weight in weights.items()}


def _bad_weight(text: str, fault: str) -> VoiceError:
    return VoiceError(
        f"In the blend {text!r:.100}, {fault}. "
        "Give weights of zero or more with a decimal point, as in first:0.6,second:0.4."
    )
