"""What an export reports."""

from dataclasses import dataclass
from pathlib import Path

from tensorflow_tts.export.checking import Check
from tensorflow_tts.store.export import Manifest


@dataclass(frozen=True)
class ExportedModel(Check):
    """One model of an export, with its size in bytes and what its self-check measured."""

    path: Path
    quantize: str | None
    size: int


@dataclass(frozen=True)
class Written:
    """What a format's writer has put in a folder. The manifest is not yet among it."""

    manifest: Manifest
    models: list[ExportedModel]
    version: ExportedModel | None = None


@dataclass(frozen=True)
class Exported:
    """An export's folder and its models, in the order in which they run.

    Attributes:
        version: A SavedModel export's version folder, which holds all of those models.
    """

    path: Path
    models: tuple[ExportedModel, ...]
    version: ExportedModel | None = None
