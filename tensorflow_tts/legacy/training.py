"""Training with a config, a dump or pretrained weights of TensorFlowTTS 1.8."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorflow_tts.core.errors import InputError, SettingsError, StoredError
from tensorflow_tts.core.files import PathLike, reading
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import merge, to_dict
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.legacy.configs import OldConfig, is_old_config
from tensorflow_tts.legacy.documents import read_old_yaml
from tensorflow_tts.legacy.dumps import OldDump, stand_in
from tensorflow_tts.legacy.inspection import inspect_weights
from tensorflow_tts.legacy.mappers import Mapper
from tensorflow_tts.legacy.provenance import for_raw_mels
from tensorflow_tts.legacy.recipes import USUAL_STEPS, run_settings
from tensorflow_tts.store.dump import Dump, is_old_dump
from tensorflow_tts.store.locating import find_model
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.store.run import RunFolder

if TYPE_CHECKING:
    from tensorflow_tts.trainers.launch import TrainResult
    from tensorflow_tts.trainers.start import Start

_FEATURE_KEYS = {"sampling_rate": "sample_rate", "hop_size": "hop"}
_DISCRIMINATOR_WARMUP = 1000


@dataclass(frozen=True)
class Pretrained:
    """Weights to begin with, beside settings that come from elsewhere.

    Attributes:
        path: An old `.h5` file, or a model of ours.
        normalised: Whether an old file learned from normalised mels.
        step: How many of the config's steps the weights have behind them.
    """

    path: Path
    normalised: bool = True
    step: int = 0


def train_old_or_new(
    start: PathLike,
    dump: PathLike | OldDump,
    run: PathLike,
    *,
    overrides: Mapping[str, Any] | None = None,
    pretrained: Pretrained | None = None,
    **limits: Any,
) -> "TrainResult":
    """Convert whatever is old, and train.

    With an old dump, `overrides` may also say what its `features` are.
    """
    config, changes = _old_config(Path(start)), merge({}, overrides or {})
    if not isinstance(dump, OldDump) and is_old_dump(Path(dump)):
        valid = Path(dump, "valid")
        dump = OldDump(Path(dump, "train"), valid if valid.is_dir() else None)
    with contextlib.ExitStack() as stack:
        if isinstance(dump, OldDump):
            data = stack.enter_context(
                stand_in(_describe_dump(dump, config, changes.pop("features", {})))
            )
        else:
            stack.enter_context(reading(Path(dump)))
            data = Dump.open(dump)
        # TensorFlow's slow import comes after all that can be refused without it.
        with silenced_stderr(InputError):
            import_tensorflow()
            from tensorflow_tts.trainers.launch import launch
        source: PathLike | Start = start
        if config is not None or pretrained is not None:
            source = stack.enter_context(_start(start, config, data, pretrained, Path(run)))
        return launch(source, data, run, overrides=changes, **limits)


def _old_config(path: Path) -> OldConfig | None:
    if path.suffix.lower() not in (".yaml", ".yml") or not path.is_file():
        return None
    try:
        document = read_old_yaml(path)
    except SettingsError:
        # The reader of our own configs will say what is wrong.
        return None
    return OldConfig.of(document, str(path)) if is_old_config(document) else None


def _describe_dump(dump: OldDump, config: OldConfig | None, features: Any) -> OldDump:
    """Add what a config and the user say of a dump."""
    if not isinstance(features, Mapping):
        raise SettingsError("features is a section. Write a key of it, as in features.fmax=8000.")
    document = config.document if config else {}
    known = {ours: document[key] for key, ours in _FEATURE_KEYS.items() if document.get(key)}
    dataset = getattr(config and config.parameters, "dataset", dump.dataset)
    return replace(dump, dataset=dataset, features={**known, **dump.features, **features})


@contextlib.contextmanager
def _start(
    name: PathLike, config: OldConfig | None, dump: Dump, pretrained: Pretrained | None, run: Path
) -> Iterator["Start"]:
    import tensorflow as tf

    from tensorflow_tts.trainers.start import Start, read_start

    if config is None:
        settings = read_start(name).settings
    else:
        if config.bands != dump.info.features.bands:
            raise SettingsError(
                f"{config.where} is for {config.bands} mel bands, and the dump has "
                f"{dump.info.features.bands}. Use the config that belongs to this dump."
            )
        with silenced_stderr(InputError):
            devices = max(len(tf.config.list_physical_devices("GPU")), 1)
        settings = run_settings(config, dump.info, devices)
    if pretrained is None:
        yield Start(str(name), settings)
        return
    with tempfile.TemporaryDirectory(prefix="pretrained-") as folder:
        own = find_model(pretrained.path) if pretrained.path.suffix != ".h5" else None
        base = StoredModel.open(own) if own else _convert(pretrained, config, dump, Path(folder))
        if base.architecture != settings["architecture"]:
            raise SettingsError(
                f"{pretrained.path} is a {base.architecture}, and {name} describes a "
                f"{settings['architecture']}. Give weights of that kind."
            )
        settings = _continue_from(settings | {"model": to_dict(base.settings)}, pretrained.step)
        # Once a run has a checkpoint, its base no longer counts, and edits to the config do.
        begun = RunFolder(run).checkpoint_steps()
        yield Start(str(name), settings, base=None if begun else base)


def _continue_from(settings: dict[str, Any], step: int) -> dict[str, Any]:
    """Take the steps that are done out of the plan, and give a new discriminator its warm-up."""
    train, changes = settings.get("train", {}), {}
    steps = train.get("steps", USUAL_STEPS)
    if step:
        steps = changes["train.steps"] = max(steps - step, 1)
    if "discriminator_start" in train:
        changes["train.discriminator_start"] = max(train["discriminator_start"] - step, 0)
        changes["train.discriminator_warmup"] = min(_DISCRIMINATOR_WARMUP, steps // 10)
    return merge(settings, changes)


def _convert(
    pretrained: Pretrained, config: OldConfig | None, dump: Dump, folder: Path
) -> StoredModel:
    """Store old weights as a model of ours. As ever, they are taken to fit the dump's data."""
    from tensorflow_tts.legacy.checkpoints import build_model, load_weights
    from tensorflow_tts.modeling.base import DataSpec
    from tensorflow_tts.modeling.folder import save_model

    path, spec = pretrained.path, DataSpec.of(dump)
    advice = "Make a model of it with `tensorflow-tts import`, and give that folder."
    if config is None:
        raise SettingsError(
            f"{path} is not a model of ours, and the config is no old one. {advice}"
        )
    rows = inspect_weights(path, config)
    if config.is_acoustic:
        symbols, speakers, count = spec.symbols, spec.speakers, config.parameters.n_speakers
        if (processor := path.with_name("processor.json")).is_file():
            mapper = Mapper.read(processor)
            symbols, speakers = mapper.table, mapper.speaker_names(count)
        elif not spec.text.frontend.startswith("legacy-"):
            raise StoredError(
                f"{path} does not name its symbols, and the dump's are ours. {advice}"
            )
        if rows != len(symbols):
            raise StoredError(f"{path} has {rows} symbols, and the mapper {len(symbols)}. {advice}")
        spare = (f"speaker-{index}" for index in range(len(speakers), count))
        spec = replace(spec, symbols=symbols, speakers=(*speakers[:count], *spare))
    if not pretrained.normalised:
        spec = replace(spec, statistics=for_raw_mels(spec.statistics))
    with silenced_stderr(InputError):
        model = build_model(config, spec)
    load_weights(path, config, model)
    save_model(model, folder / path.name)
    return StoredModel.open(folder / path.name)
