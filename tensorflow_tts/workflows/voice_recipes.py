"""How `make_voice` trains each model: with which settings, and for how long at most."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tensorflow_tts.core.settings import merge
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.model import DISCRIMINATOR_FILE, StoredModel
from tensorflow_tts.workflows.voice_plan import reads_alike

_SMALL_MINUTES = 30
# About forty epochs.
_STEPS_A_MINUTE, _LEAST_STEPS = 90, 200
# A pretrained vocoder's held-out loss is flat after half of these.
_VOCODER_STEPS_A_MINUTE, _LEAST_VOCODER_STEPS = 120, 600
# In the same time, more steps on less audio learn a speaker better.
_BATCH_FRAMES = 2600
_PHONEMIC = ("english", "espeak", "phonemes")


@dataclass(frozen=True)
class Recipe:
    """Changes to the settings of a run, and the step after which it would gain nothing."""

    changes: Mapping[str, Any] = field(default_factory=dict)
    most_steps: float = math.inf

    def with_changes(self, changes: Mapping[str, Any]) -> "Recipe":
        """Lay the user's settings over these."""
        return replace(self, changes=merge(merge({}, self.changes), changes))


def text_model_recipe(pretrained: Path | None, dump: Dump) -> Recipe:
    """Keep a pretrained model from overfitting a small corpus.

    A few minutes hold too few of a language's sounds in context. The encoder would forget the
    others, so it is frozen, and training stops while the validation loss is still falling.
    """
    if pretrained is None:
        return Recipe()
    model, minutes = StoredModel.find(pretrained), _minutes(dump)
    if model.role == "end_to_end":
        return Recipe()  # Its trainer chooses what to freeze, and it gains from all the time.
    changes: dict[str, Any] = {"train.batch_frames": _BATCH_FRAMES}
    freeze = _frozen_layers(model, dump) if minutes <= _SMALL_MINUTES else None
    if freeze is None:
        return Recipe(changes)
    changes |= {"train.freeze": freeze, "train.validate_every": 100}
    return Recipe(changes, max(_LEAST_STEPS, round(_STEPS_A_MINUTE * minutes)))


def _frozen_layers(model: StoredModel, dump: Dump) -> list[str] | None:
    """Return what a small corpus should leave alone, or None if the model must learn to read it."""
    layers = model.model_class.text_layers
    if reads_alike(model.path, dump) and set(dump.info.symbols) <= set(model.spec.symbols):
        return ["text"] if layers else []
    # New phonemes need only their own embeddings. How letters are read depends on their context.
    if "symbols" in layers and dump.info.text.frontend in _PHONEMIC:
        return [name for name in layers if name != "symbols"]
    return None


def vocoder_recipe(base: Path | None, dump: Dump, *, pretrained: bool) -> Recipe:
    """Train on the acoustic model's mels, from a base or else from the source-filter preset.

    A base that is not `pretrained` began with this voice's recordings, and gains from all the time.
    """
    changes: dict[str, Any] = {"train.predicted_mels": True}
    if base is None:
        hop, window = dump.info.features.hop, dump.info.features.window
        frames = max(32, -(-4 * max(window, 1024) // hop))
        changes |= {"model.filters_per_frame": 2 - hop % 2, "data.segment_frames": frames}
    elif not (base / DISCRIMINATOR_FILE).is_file():
        # Spectral losses alone would soon blur a vocoder that has only minutes to learn.
        changes["train.discriminator_warmup"] = 150
    elif pretrained:
        steps = round(_VOCODER_STEPS_A_MINUTE * _minutes(dump))
        return Recipe(changes, max(_LEAST_VOCODER_STEPS, steps))
    return Recipe(changes)


def _minutes(dump: Dump) -> float:
    return sum(clip.frames for clip in dump.split("train")) * dump.info.features.frame_seconds / 60
