"""The settings that `check`, `preprocess` and `make-voice` share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tensorflow_tts.audio.denoising import DenoiseSettings
from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.levels import LoudnessSettings
from tensorflow_tts.audio.trimming import TrimSettings
from tensorflow_tts.core.errors import SettingsError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.settings import (
    from_dict,
    merge,
    require,
    require_fraction,
    require_positive,
)
from tensorflow_tts.core.yaml_files import read_yaml
from tensorflow_tts.corpus.base_model import check_inherited_features, inherit_settings
from tensorflow_tts.corpus.layouts import LAYOUTS
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.text.settings import TextSettings


@dataclass(frozen=True)
class CorpusSettings:
    """How to read a corpus, and which clips to take.

    Attributes:
        layout: How the files are arranged.
        encoding: The encoding of the transcripts and TextGrids. By default it is detected.
        columns: The role of each column, such as `id,speaker,text`. By default they are detected.
        speaker: Take only this speaker. A corpus that names no speakers is given this name.
        limit: Read only this many rows of each corpus.
        min_seconds: Skip shorter clips. A clip must in any case fill one analysis window.
        max_seconds: Skip longer clips.
        max_skipped: Refuse the corpus if more than this share of its rows is skipped.
    """

    layout: str = "auto"
    encoding: str | None = None
    columns: str | None = None
    speaker: str | None = None
    limit: int | None = None
    min_seconds: float = 0.0
    max_seconds: float = 40.0
    max_skipped: float = 0.5

    def __post_init__(self) -> None:
        if self.layout not in (known := ["auto", *LAYOUTS]):
            raise SettingsError(f"layout cannot be {self.layout!r}. {suggest(self.layout, known)}")
        require_positive(self, "limit", "max_seconds")
        require(
            0 <= self.min_seconds < self.max_seconds,
            f"min_seconds ({self.min_seconds:g}) must be zero or more, and below "
            f"max_seconds ({self.max_seconds:g}).",
        )
        require(
            0 <= self.max_skipped <= 1,
            f"max_skipped must be between 0 and 1, not {self.max_skipped:g}.",
        )


@dataclass(frozen=True)
class PrepareSettings:
    """All the settings that turn a corpus into a dump.

    Attributes:
        valid_fraction: The share of clips held out for validation.
        speaker_embeddings: A file of vectors that stand for the speakers, from an outside encoder.
    """

    features: Features = field(default_factory=Features)
    text: TextSettings = field(default_factory=TextSettings)
    corpus: CorpusSettings = field(default_factory=CorpusSettings)
    trim: TrimSettings = field(default_factory=TrimSettings)
    denoise: DenoiseSettings = field(default_factory=DenoiseSettings)
    loudness: LoudnessSettings = field(default_factory=LoudnessSettings)
    valid_fraction: float = 0.05
    speaker_embeddings: str | None = None

    def __post_init__(self) -> None:
        require_fraction(self, "valid_fraction")


def load_settings(
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    like: StoredModel | None = None,
) -> PrepareSettings:
    """Return the settings. `overrides` win over the YAML file, the model and the defaults."""
    data = {} if config is None else read_yaml(Path(config))
    changes = dict(overrides or {})
    # The words of a lexicon may hold dots, which `merge` would take for sections.
    lexicon = changes.pop("text.lexicon", None)
    data = merge(data, changes)
    if lexicon is not None and isinstance(data.get("text") or {}, Mapping):
        data["text"] = {**(data.get("text") or {}), "lexicon": lexicon}
    sources = [str(config)] * (config is not None) + ["the options"] * bool(overrides)
    where = " with ".join(sources)
    if like is None:
        return from_dict(PrepareSettings, data, where)
    settings = from_dict(PrepareSettings, inherit_settings(like, data), where or str(like.path))
    check_inherited_features(like, settings.features, where)
    return settings
