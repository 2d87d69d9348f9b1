"""The `import` command: turns another project's weights into a model folder."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, SettingsError, StoredError
from tensorflow_tts.core.files import PathLike, visible_names
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.registry import onnx_importer
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.inspection import config_beside, inspect_weights, weights_kind
from tensorflow_tts.legacy.mappers import Mapper
from tensorflow_tts.legacy.official import OfficialConfig, convert_weights, read_generator
from tensorflow_tts.legacy.provenance import (
    check_features,
    choose_features,
    for_raw_mels,
    read_statistics,
    typical_statistics,
    unit_statistics,
)
from tensorflow_tts.store.dump import Statistics
from tensorflow_tts.store.locating import check_not_pretrained
from tensorflow_tts.store.model import DataSpec
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.text.legacy.datasets import DATASETS
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS

if TYPE_CHECKING:
    from tensorflow_tts.modeling.base import Model

# Every model folder names a front end, symbols and speakers. A vocoder never reads them.
NO_VOCABULARY = Vocabulary(TextSettings("characters"), SPECIALS + PUNCTUATION, ("0",))

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Imported:
    """A new model folder.

    Attributes:
        features_from: Where its feature definition came from, as a phrase for the user.
        statistics_from: The same for its statistics.
    """

    path: Path
    architecture: str
    is_vocoder: bool
    features: Features
    features_from: str
    statistics_from: str


def import_model(
    weights: PathLike,
    model: PathLike,
    *,
    config: PathLike | None = None,
    processor: PathLike | None = None,
    stats: PathLike | None = None,
    voices: PathLike | None = None,
) -> Imported:
    """Turn another project's checkpoint into a model folder.

    Args:
        weights: The `.onnx` file of a Piper voice or of Kokoro; an `.h5` file of TensorFlowTTS 1.8,
            or a folder that its `save_pretrained` wrote; or an official HiFi-GAN generator.
        model: A new or empty folder.
        config: Its YAML or JSON file. By default it is looked for beside the weights.
        processor: The old `processor.json` or mapper. By default it is the one beside the weights
            or the statistics, or else the usual table of the config's dataset.
        stats: The old dump, or its `stats.npy`. Without it, typical values are assumed.
        voices: For Kokoro, the folder of its speakers' `.bin` files.

    Raises:
        InputError: A file is damaged, of the wrong kind, or does not fit the others.
    """
    source, folder = Path(weights), Path(model)
    source = source / "model.h5" if source.is_dir() else source
    given = [None if path is None else Path(path) for path in (config, processor, stats)]
    kind = "onnx" if source.suffix.lower() == ".onnx" else weights_kind(source)
    if voices is not None and kind != "onnx":
        raise SettingsError(f"--voices is for Kokoro, which {source} is not. Leave it out.")
    check_not_pretrained(folder)
    if folder.is_file() or visible_names(folder):
        raise StoredError(f"{folder} already exists. Name a new folder, or delete that one.")
    if kind != "onnx":
        importer = _import_h5 if kind == "h5" else _import_official
        built, features_from, statistics_from = importer(source, *given)
    elif processor or stats:
        raise SettingsError("--processor and --stats are for TensorFlowTTS 1.8. Leave them out.")
    else:
        built, features_from = onnx_importer()(source, given[0], Path(voices) if voices else None)
        statistics_from = "none (the model makes audio without mels)"

    # TensorFlow is slow to import, so the importers load it only after their other checks.
    from tensorflow_tts.modeling.folder import save_model

    with staging_folder(folder) as stage:
        save_model(built, stage)
        install(stage, folder)
    if getattr(built, "aligner", None) is not None:
        _log.info("The aligner is new and untrained. Only training without durations uses it.")
    return Imported(
        path=folder,
        architecture=built.architecture,
        is_vocoder=built.role == "vocoder",
        features=built.spec.features,
        features_from=features_from,
        statistics_from=statistics_from,
    )


def _import_h5(
    weights: Path, config_path: Path | None, processor: Path | None, stats: Path | None
) -> tuple["Model", str, str]:
    config = OldConfig.read(config_path or config_beside(weights, "config.yml", "config.yaml"))
    rows = inspect_weights(weights, config)
    stats = stats / "stats.npy" if stats and stats.is_dir() else stats
    mapper = _find_mapper(processor, weights, stats)
    dataset = mapper.dataset.name if mapper else getattr(config.parameters, "dataset", None)
    features, preset = choose_features(config, dataset)
    check_features(config, features, preset, dataset)
    vocabulary = _vocabulary(weights, rows, config, mapper) if config.is_acoustic else NO_VOCABULARY
    statistics, statistics_from = _choose_statistics(stats, config, features)
    with silenced_stderr(InputError):
        import_tensorflow()
        from tensorflow_tts.legacy.checkpoints import build_model, load_weights

        spec = DataSpec(**vars(vocabulary), features=features, statistics=statistics)
        built = build_model(config, spec)
    load_weights(weights, config, built)
    return built, f"the {preset} preset and {config.where}", statistics_from


def _choose_statistics(
    stats: Path | None, config: OldConfig, features: Features
) -> tuple[Statistics, str]:
    """Return the statistics that the model was trained with, or an estimate, and their source."""
    if stats:
        (statistics, complete), source = read_statistics(stats, features.bands), str(stats)
        if not complete and config.architecture == "fastspeech2":
            _log.warning(
                f"{stats} lacks {stats.stem}_f0.npy or {stats.stem}_energy.npy beside it, so "
                "typical values are assumed. They matter only to --pitch and to fine-tuning."
            )
    else:
        statistics = typical_statistics(features)
        source = "the preset for read speech, which is only an estimate"
    # An old trainer's config.yml also records its flags.
    if not from_dict(bool, config.document.get("use_norm", True), config.where, "use_norm"):
        return for_raw_mels(statistics), f"none for mels ({config.where} has use_norm: false)"
    if not stats:
        _log.warning(
            "No --stats was given, so typical statistics are assumed. Models of one dump pair "
            "exactly if none is given --stats. Griffin-Lim and other vocoders will sound coloured."
        )
    return statistics, source


def _find_mapper(given: Path | None, weights: Path, stats: Path | None) -> Mapper | None:
    if given:
        return Mapper.read(given)
    places = [(weights, "processor.json"), (stats, "*_mapper.json"), (weights, "*_mapper.json")]
    for file, pattern in places:
        found = list(file.parent.glob(pattern)) if file else []
        if len(found) == 1:
            _log.info(f"Using the symbols and speakers of {found[0]}.")
            return Mapper.read(found[0])
    return None


def _vocabulary(weights: Path, rows: int, config: OldConfig, mapper: Mapper | None) -> Vocabulary:
    """Return the front end, and a name for each row of the tables of symbols and speakers."""
    parameters = config.parameters
    if mapper is None:
        if parameters.dataset not in DATASETS:
            raise SettingsError(
                f"{config.where} has the unknown dataset {parameters.dataset!r:.40}. "
                "Give its symbols with --processor."
            )
        mapper = Mapper.of(DATASETS[parameters.dataset])
        _log.info(f"No --processor was given, so the symbols are those of {mapper.where}.")
    count, section = len(mapper.symbols), config.document[f"{config.model_type}_params"] or {}
    # The old configs could not name every dataset, so some tables have rows to spare.
    if count > rows or (count < rows and section.get("vocab_size") != rows):
        spare = f", or if the last rows are unused, add `vocab_size: {rows}` to the model's config"
        raise StoredError(
            f"{weights} has a table of {rows} symbols, but {mapper.where} has {count}. Give "
            f"--processor the mapper that the model was trained with{spare * (count < rows)}."
        )
    if len(mapper.speakers) > parameters.n_speakers > 1:
        _log.warning(
            f"{mapper.where} has {len(mapper.speakers)} speakers, and the model only the first "
            f"{parameters.n_speakers}."
        )
    symbols = (*mapper.table, *(f"<unused {index}>" for index in range(count, rows)))
    return Vocabulary(mapper.text, symbols, mapper.speaker_names(parameters.n_speakers))


def _import_official(
    weights: Path, config_path: Path | None, processor: Path | None, stats: Path | None
) -> tuple["Model", str, str]:
    tensors = read_generator(weights)
    if processor or stats:
        raise SettingsError(
            f"{weights} is an official HiFi-GAN, which has no symbols and no statistics. "
            "Leave out --processor and --stats."
        )
    path = config_path or config_beside(weights, "config.json")
    config = OfficialConfig.read(path)
    settings = config.translate()
    features = from_dict(Features, settings["features"], str(path))
    statistics = unit_statistics(features)
    with silenced_stderr(InputError):
        import_tensorflow()
        from tensorflow_tts.legacy.checkpoints import build
        from tensorflow_tts.modeling.weights import assign_weights, named_weights

        spec = DataSpec(**vars(NO_VOCABULARY), features=features, statistics=statistics)
        built = build("hifigan", settings["model"], spec, str(path))
    ours = named_weights(built)
    shapes = {name: tuple(weight.shape) for name, weight in ours.items()}
    values = convert_weights(tensors, shapes, config, f"{weights} does not fit {path}")
    assign_weights(ours, values, str(weights))
    return built, str(path), "none (the model takes unnormalised mels)"
