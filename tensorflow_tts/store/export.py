"""An export on disk: `voice.json`, and the files that it names."""

import json
import zlib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.controls import Control
from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.files import write_text
from tensorflow_tts.core.settings import from_dict, require, to_dict
from tensorflow_tts.core.speakers import Embeddings, check_embeddings
from tensorflow_tts.store.metadata import check_format
from tensorflow_tts.synthesis.backend import SIGNATURE, ModelInfo, Tensor, Vocabulary
from tensorflow_tts.text.settings import TextSettings

FORMAT = 1
MANIFEST = "voice.json"
_MAX_BYTES = 32 * 1024 * 1024


def _require_plain(*names: str | None) -> None:
    for name in filter(None, names):
        plain = not name.startswith(".") and not set(name) & set("/\\:\0")
        require(plain, f"{name!r} must be the name of a file beside {MANIFEST}.")


@dataclass(frozen=True)
class Graph:
    """One exported model.

    Attributes:
        source_crc32: Of the weights file that it was made from.
        config_crc32: Of that model's config. Earlier exports have none.
        context_frames: For a vocoder, the overlap on each side that makes streaming exact.
    """

    file: str
    architecture: str
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    source_crc32: int
    config_crc32: int | None = None
    signature: str = SIGNATURE
    quantize: str | None = None
    context_frames: int | None = None
    controls: dict[str, Control] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require_plain(self.file)


@dataclass(frozen=True)
class Rules:
    """How an app turns plain words into symbols. `docs/deploying.md` gives the procedure."""

    words: Literal["lexicon", "letters", "external"]
    lexicon: str | None
    lexicon_license: str | None
    start: str
    end: str
    space: str
    punctuation: dict[str, str]
    punctuation_order: tuple[str, ...]
    sentence_pause: float
    paragraph_pause: float
    max_tokens: int

    def __post_init__(self) -> None:
        _require_plain(self.lexicon, self.lexicon_license)


@dataclass(frozen=True)
class Example:
    """A sentence and the ids that Python gives for it."""

    text: str
    ids: tuple[int, ...]


@dataclass(frozen=True)
class Manifest:
    """The content of `voice.json`. A vocoder alone has nothing about text."""

    runtime: Literal["tflite", "savedmodel"]
    sample_rate: int
    features: Features
    acoustic: Graph | None = None
    vocoder: Graph | None = None
    speakers: tuple[str, ...] = ()
    speaker_embeddings: Embeddings = field(default_factory=dict)
    symbols: tuple[str, ...] = ()
    text: TextSettings | None = None
    rules: Rules | None = None
    examples: tuple[Example, ...] = ()

    def __post_init__(self) -> None:
        if self.acoustic:
            complete = self.text and self.symbols and self.speakers
            require(bool(complete), "text, symbols or speakers is missing. Export again.")
            check_embeddings(self.speaker_embeddings, self.speakers)
        if self.vocoder:
            context = self.vocoder.context_frames
            valid = context is not None and context >= 0
            require(valid, "vocoder.context_frames must be zero or more. Export again.")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Read and check an export's description. Keys that an app added are passed over."""
        path = folder / MANIFEST
        try:
            data = json.loads(read_text(path, max_bytes=_MAX_BYTES))
        except (ValueError, RecursionError) as error:
            raise StoredError(f"{path} is damaged ({error}). Copy it or export again.") from None
        data = check_format(data if isinstance(data, dict) else {}, path, "export", FORMAT)
        known = {each.name: data[each.name] for each in fields(cls) if each.name in data}
        return from_dict(cls, known, str(path))

    def write(self, folder: Path) -> None:
        """Write `voice.json`."""
        data: dict[str, Any] = {"kind": "export", "format": FORMAT, **to_dict(self)}
        write_text(folder / MANIFEST, json.dumps(data, ensure_ascii=False, indent=1) + "\n")

    def files(self) -> set[str]:
        """Return the names of all that belongs to the export."""
        names: list[str | None] = [graph.file for graph in (self.acoustic, self.vocoder) if graph]
        if self.rules:
            names += self.rules.lexicon, self.rules.lexicon_license
        return {MANIFEST, *filter(None, names)}

    def info(self, graph: Graph, folder: Path) -> ModelInfo:
        """Return what one of the export's models declares."""
        vocabulary = None
        if graph is self.acoustic and self.text:
            vocabulary = Vocabulary(self.text, self.symbols, self.speakers, self.speaker_embeddings)
        return ModelInfo(
            name=str(folder / graph.file),
            features=self.features,
            inputs=graph.inputs,
            outputs=graph.outputs,
            vocabulary=vocabulary,
            context_frames=graph.context_frames,
            controls=graph.controls,
        )


def config_crc32(model: Path) -> int:
    """Return the checksum of a model folder's config, whichever line ends git has given it."""
    return zlib.crc32((model / "config.yaml").read_bytes().replace(b"\r\n", b"\n"))


def weights_crc32(model: Path) -> int | None:
    """Return the checksum by which an export remembers a model folder's weights."""
    path, checksum = model / "model.safetensors", 0
    if not path.is_file():
        return None
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
