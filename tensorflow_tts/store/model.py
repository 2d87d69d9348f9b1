"""Reading and writing a model folder: `config.yaml` and `model.safetensors`.

`safetensors` and the registry are imported on first use, since speaking with an export needs
neither and the small install lacks the first.
"""

import zlib
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, StoredError
from tensorflow_tts.core.files import PathLike, write_bytes
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import from_dict, to_dict
from tensorflow_tts.core.speakers import Speakers, embedding_size
from tensorflow_tts.store.dump import Dump, DumpInfo, Statistics
from tensorflow_tts.store.locating import CONFIG, find_model, shadowing_note
from tensorflow_tts.store.metadata import read_metadata, write_metadata
from tensorflow_tts.store.model_migration import missing_interface
from tensorflow_tts.store.vocabulary import Vocabulary

FORMAT = 1
WEIGHTS = "model.safetensors"
MODEL_FILES = (CONFIG, WEIGHTS)
# A network that trained beside the model. Its file is optional, and only fine-tuning reads it.
DISCRIMINATOR = "discriminator"
DISCRIMINATOR_FILE = f"{DISCRIMINATOR}.safetensors"

# Tokens to mel, mel to audio, and tokens to audio.
Role = Literal["acoustic", "vocoder", "end_to_end"]


@dataclass(frozen=True, kw_only=True)
class DataSpec(Vocabulary):
    """What a model knows of its training data.

    Attributes:
        keeps_speaker_table: Whether a model with one speaker has speaker tables all the same, as
            it does when its other speakers were removed.
    """

    features: Features
    statistics: Statistics
    keeps_speaker_table: bool = False

    @property
    def has_speaker_table(self) -> bool:
        """Whether each speaker has weights of their own."""
        return not self.speaker_embeddings and (len(self.speakers) > 1 or self.keeps_speaker_table)

    @property
    def speaker_kind(self) -> Speakers:
        """What a `SpeakerTerm` needs to know."""
        rows = len(self.speakers) if self.has_speaker_table else 0
        return Speakers(rows, embedding_size(self.speaker_embeddings))

    @classmethod
    def of(cls, dump: Dump) -> "DataSpec":
        """Describe a dump, without the clipless speakers that `preprocess --like` leaves in it."""
        info, present = dump.info, {clip.speaker for clip in dump.clips}
        speakers = tuple(name for name in info.speakers if name in present) or info.speakers
        return cls(
            info.text,
            info.symbols,
            speakers,
            info.speaker_embeddings,
            features=info.features,
            statistics=dump.statistics,
        )

    def relabel(self, info: DumpInfo) -> DumpInfo:
        """Return a dump's description with these symbols and speakers."""
        embeddings = self.speaker_embeddings
        return replace(
            info, symbols=self.symbols, speakers=self.speakers, speaker_embeddings=embeddings
        )


@dataclass(frozen=True)
class Interface:
    """A model's role, and the names of the inputs and outputs of its `infer`."""

    role: Role
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class StoredModel(Interface):
    """The content of a model folder. Its `model_class` and `settings` import TensorFlow.

    Attributes:
        section: The `model` section of the config, as plain data.
    """

    runtime: ClassVar[str] = "keras"

    path: Path
    architecture: str
    section: Any
    spec: DataSpec

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        """Read and check a model folder's `config.yaml`."""
        where = str(folder / CONFIG)
        data = read_metadata(folder / CONFIG, "model", FORMAT)
        architecture, section = str(data.pop("architecture", None)), data.pop("model", None)
        stored = {each.name: data.pop(each.name) for each in fields(Interface) if each.name in data}
        spec = from_dict(DataSpec, data, where)
        if described := stored or missing_interface(architecture, section):
            interface = from_dict(Interface, described, where)
        else:
            # For an older model of another package, only the model itself can tell.
            with silenced_stderr(InputError):
                model_class = _model_class(architecture, where)
                settings = from_dict(model_class.settings_class, section, where, "model")
                interface = model_class(settings, spec).interface()
        return cls(
            **vars(interface), path=folder, architecture=architecture, section=section, spec=spec
        )

    @classmethod
    def find(cls, path: PathLike) -> "StoredModel":
        """Open the model that a model, run or voice stands for, and refuse damaged weights."""
        folder = find_model(Path(path))
        if folder is None:
            found = "holds no model" if Path(path).exists() else "does not exist"
            raise StoredError(
                f"{path} {found}. Give a model, run or voice folder, not an export. "
                "Weights from another project become one through `tensorflow-tts import`."
                + shadowing_note(Path(path))
            )
        model = cls.open(folder)
        model.weights()
        return model

    @property
    def name(self) -> str:
        """What messages call the model."""
        return str(self.path)

    @property
    def features(self) -> Features:
        """The definition of the model's mel frames."""
        return self.spec.features

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The symbols and speakers that the model takes. A vocoder takes none."""
        return None if self.role == "vocoder" else self.spec

    @property
    def model_class(self) -> Any:
        """The architecture's class, which is imported when first asked for."""
        return _model_class(self.architecture, str(self.path / CONFIG))

    @cached_property
    def settings(self) -> Any:
        """The `model` section, checked by the architecture's settings class."""
        settings_class = self.model_class.settings_class
        return from_dict(settings_class, self.section, str(self.path / CONFIG), "model")

    def files(self) -> list[Path]:
        """Return the files that the model is read from."""
        return [self.path / name for name in MODEL_FILES]

    def weights(self) -> dict[str, np.ndarray]:
        """Read the weights by name."""
        import safetensors.numpy

        try:
            return safetensors.numpy.load_file(self.path / WEIGHTS)
        except (OSError, safetensors.SafetensorError) as error:
            raise StoredError(
                f"Cannot read {self.path / WEIGHTS}: {error}. Copy the model folder again."
            ) from None

    def write(self, weights: dict[str, np.ndarray]) -> None:
        """Write the folder, replacing each of its two files atomically."""
        import safetensors.numpy

        write_bytes(self.path / WEIGHTS, safetensors.numpy.save(weights), durable=True)
        interface = Interface(self.role, self.inputs, self.outputs)
        config = {"architecture": self.architecture, **to_dict(interface), "model": self.section}
        write_metadata(self.path / CONFIG, "model", FORMAT, config | to_dict(self.spec))


def config_crc32(model: Path) -> int:
    """Return the checksum of a model folder's config, whichever line ends git has given it."""
    return zlib.crc32((model / CONFIG).read_bytes().replace(b"\r\n", b"\n"))


def weights_crc32(model: Path) -> int | None:
    """Return the checksum of a model folder's weights, or None if it has none."""
    return zlib.crc32((model / WEIGHTS).read_bytes()) if (model / WEIGHTS).is_file() else None


def _model_class(architecture: str, where: str) -> Any:
    from tensorflow_tts.core.registry import find_architecture

    return find_architecture(architecture, where).model_class()
