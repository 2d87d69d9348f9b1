"""The symbols and speakers that dumps, models and exports all store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tensorflow_tts.core.speakers import Embeddings, check_embeddings
from tensorflow_tts.text.settings import TextSettings


@dataclass(frozen=True)
class Vocabulary:
    """How text and speakers become ids. An id is an index into its list; symbol 0 is padding."""

    text: TextSettings
    symbols: tuple[str, ...]
    speakers: tuple[str, ...]
    speaker_embeddings: Embeddings = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_embeddings(self.speaker_embeddings, self.speakers)


def extend_speakers(known: Sequence[str], found: Iterable[str]) -> tuple[str, ...]:
    """Return a model's speakers with those that it lacks.

    Known speakers keep their ids. A model's only speaker has no table row to keep, so if they have
    no recordings they give up the first place, which is the default voice.
    """
    found = sorted(set(found))
    if len(known) == 1 and known[0] not in found:
        return (*found, *known)
    return (*known, *(name for name in found if name not in known))
