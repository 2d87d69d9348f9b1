"""Reading and writing an export: `voice.json`, and the files that it names."""

import json
from dataclasses import dataclass, field, fields
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.controls import Control
from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError, StoredError, listing
from tensorflow_tts.core.files import visible_names, write_text
from tensorflow_tts.core.settings import from_dict, require, to_dict
from tensorflow_tts.core.speakers import Embeddings, check_embeddings
from tensorflow_tts.store.metadata import check_format
from tensorflow_tts.store.model import Role, StoredModel, config_crc32, weights_crc32
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.text.settings import TextSettings

# The newest. An export is written in the oldest format that can hold it.
FORMAT = 2
MANIFEST = "voice.json"
SIGNATURE = "serving_default"
_MAX_BYTES = 32 * 1024 * 1024
# The files that TensorFlow puts in a SavedModel's folder.
_SAVED_MODEL = ("saved_model.pb", "fingerprint.pb", "variables/variables.*")

WordRule = Literal["lexicon", "letters", "external"]
Runtime = Literal["tflite", "savedmodel", "onnx", "piper"]
# The graphs that an export can hold, in the order in which they run. An end-to-end model has two.
PART_ROLES: dict[str, Role] = {
    "acoustic": "acoustic",
    "encoder": "end_to_end",
    "vocoder": "vocoder",
    "decoder": "vocoder",
}


def _require_plain(*names: str | None) -> None:
    for name in filter(None, names):
        plain = not name.startswith(".") and not set(name) & set("/\\:\0")
        require(plain, f"{name!r} must be the name of a file beside {MANIFEST}.")


@dataclass(frozen=True)
class Tensor:
    """An input or output. `None` in the shape stands for any length."""

    dtype: str
    shape: tuple[int | None, ...]

    @property
    def is_sequence(self) -> bool:
        """Whether it has a row for each token or frame, and not one value for a sentence."""
        return self.shape[1:2] == (None,)


@dataclass(frozen=True)
class Stage:
    """A step of a graph with fixed shapes. It has a signature for each of its sizes.

    Attributes:
        sizes: In tokens or frames. One of them stands for each `None` in a shape.
        context_frames: The overlap on each side that makes its windows exact, if any does.
    """

    sizes: tuple[int, ...]
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    context_frames: int | None = None

    def __post_init__(self) -> None:
        rising = bool(self.sizes) and all(a < b for a, b in pairwise((0, *self.sizes)))
        fits = rising and 0 <= 2 * (self.context_frames or 0) < self.sizes[-1]
        require(fits, "sizes must rise to more than twice context_frames. Export again.")


def stage_signature(stage: str, size: int) -> str:
    """Return the name of the signature that runs a stage at a size."""
    return f"{stage}_{size}"


@dataclass(frozen=True)
class Graph:
    """One exported model.

    Attributes:
        source_crc32: The checksum of the weights file that it was made from.
        config_crc32: The checksum of that model's config. Earlier exports have none.
        context_frames: For a vocoder or a decoder, the overlap on each side that makes streaming
            exact. A decoder without one must be given a whole sentence.
        stages: With fixed shapes, what the file holds in place of one `signature`. `inputs` and
            `outputs` are then those of all its stages together.
    """

    file: str
    architecture: str
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    source_crc32: int
    config_crc32: int | None = None
    signature: str | None = SIGNATURE
    quantize: str | None = None
    context_frames: int | None = None
    controls: dict[str, Control] = field(default_factory=dict)
    stages: dict[str, Stage] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require_plain(self.file)
        expected = ["audio"] if "audio" in self.outputs else ["frames", "tokens"]
        require(sorted(self.stages) in ([], expected), "a stage is missing. Export again.")
        if stage := self.stages.get("audio"):
            # A stream starts with the smallest size.
            fits = stage.context_frames == self.context_frames
            fits = fits and 2 * (self.context_frames or 0) < stage.sizes[0]
            require(fits, "context_frames does not fit the audio stage. Export again.")


@dataclass(frozen=True)
class Rules:
    """How an app turns plain words into symbols. `docs/running-exports.md` gives the procedure."""

    words: WordRule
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
    """The content of `voice.json`. A vocoder alone has nothing about text.

    Attributes:
        other_files: The rest of the export, for other programs: a SavedModel's version folder,
            or all of a Piper voice.
    """

    runtime: Runtime
    sample_rate: int
    features: Features
    acoustic: Graph | None = None
    vocoder: Graph | None = None
    encoder: Graph | None = None
    decoder: Graph | None = None
    speakers: tuple[str, ...] = ()
    speaker_embeddings: Embeddings = field(default_factory=dict)
    symbols: tuple[str, ...] = ()
    text: TextSettings | None = None
    rules: Rules | None = None
    examples: tuple[Example, ...] = ()
    other_files: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _require_plain(*self.other_files)
        require(bool(self.encoder) == bool(self.decoder), "a graph is missing. Export again.")
        if self.acoustic or self.encoder:
            complete = self.text and self.symbols and self.speakers
            require(bool(complete), "text, symbols or speakers is missing. Export again.")
            check_embeddings(self.speaker_embeddings, self.speakers)
        if graph := self.vocoder or self.decoder:
            context = graph.context_frames
            valid = graph is self.decoder if context is None else context >= 0
            require(valid, "vocoder.context_frames must be zero or more. Export again.")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Read and check an export's description. Keys that an app added are ignored."""
        path = folder / MANIFEST
        try:
            data = json.loads(read_text(path, max_bytes=_MAX_BYTES, encoding="utf-8"))
        except (ValueError, RecursionError) as error:
            raise StoredError(f"{path} is damaged ({error}). Copy it or export again.") from None
        data = check_format(data if isinstance(data, dict) else {}, path, "export", FORMAT)
        known = {each.name: data[each.name] for each in fields(cls) if each.name in data}
        checksums = from_dict(
            dict[str, int], data.get("config_crc32", {}), str(path), "config_crc32"
        )
        for part in checksums.keys() & known.keys():
            if isinstance(known[part], dict):
                known[part]["config_crc32"] = checksums[part]
        return from_dict(cls, known, str(path))

    def write(self, folder: Path) -> None:
        """Write `voice.json`."""
        data: dict[str, Any] = {"kind": "export", "format": self.format, **to_dict(self)}
        # The first release ignores new keys only at the top, and must still run a plain export.
        parts = [part for part in PART_ROLES if data[part]]
        checksums = {part: data[part].pop("config_crc32") for part in parts}
        data["config_crc32"] = {part: crc for part, crc in checksums.items() if crc is not None}
        optional = [(data, "other_files"), (data["text"], "symbol_map")]
        for section, key in (*optional, *((data[part], "stages") for part in parts)):
            if section and not section[key]:
                del section[key]
        write_text(folder / MANIFEST, json.dumps(data, ensure_ascii=False, indent=1) + "\n")

    @property
    def format(self) -> int:
        """The version of the layout. Format 1 has only TFLite and SavedModel, at free lengths."""
        is_fixed = any(graph.stages for graph in self.graphs.values())
        return 1 if self.runtime in ("tflite", "savedmodel") and not is_fixed else 2

    @property
    def graphs(self) -> dict[Role, Graph]:
        """The export's graphs by their roles, in the order in which they run."""
        return {role: graph for part, role in PART_ROLES.items() if (graph := getattr(self, part))}

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The symbols and speakers of the model that reads text, if there is one."""
        if self.text is None:
            return None
        return Vocabulary(self.text, self.symbols, self.speakers, self.speaker_embeddings)

    def files(self) -> set[str]:
        """Return the names of all that belongs to the export."""
        names: list[str | None] = [graph.file for graph in self.graphs.values()]
        if self.rules:
            names += self.rules.lexicon, self.rules.lexicon_license
        return {MANIFEST, *self.other_files, *filter(None, names)}

    def was_made_from(self, role: Role, model: Path) -> bool:
        """Compare with a model folder by content, since file times do not survive zip or git."""
        graph = self.graphs.get(role)
        if graph is None or graph.source_crc32 != weights_crc32(model):
            return False
        if graph.config_crc32 is not None:
            return graph.config_crc32 == config_crc32(model)
        # An export without that checksum still repeats the part of the config that people edit.
        spec = StoredModel.open(model).spec
        return role == "vocoder" or vars(self.vocabulary).items() <= vars(spec).items()


def earlier_files(out: Path) -> set[str]:
    """Return the files that a new export may replace. Refuse a folder with another use."""
    if blocker := next((path for path in (out, *out.parents) if path.is_file()), None):
        raise StoredError(f"{blocker} is a file, but an export is a folder. Give a new folder.")
    if not (out / MANIFEST).exists():
        if names := visible_names(out):
            raise StoredError(
                f"{out} holds {listing(names)}, and is not an earlier export. "
                "Give a new or empty folder."
            )
        return set()
    try:
        paths = [out / name for name in Manifest.read(out).files()]
    except InputError as error:
        raise StoredError(f"Nothing in {out} was replaced; give a new folder. {error}") from None
    for folder in [path for path in paths if path.is_dir()]:
        paths += [path for pattern in _SAVED_MODEL for path in folder.glob(pattern)]
    # A link may lead to files that belong to something else.
    own = (path for path in paths if path.parent.resolve().is_relative_to(out.resolve()))
    return {path.relative_to(out).as_posix() for path in own if path.is_file()}
