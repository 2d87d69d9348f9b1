"""`make_voice`: preprocess, train, export and score."""

import contextlib
import importlib
import logging
import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.files import PathLike, claimed
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.core.progress import JobProgress
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import merge
from tensorflow_tts.corpus.settings import PrepareSettings, load_settings
from tensorflow_tts.evaluation.scores import Evaluation
from tensorflow_tts.export import export
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.model import DISCRIMINATOR_FILE, MODEL_FILES, StoredModel
from tensorflow_tts.store.voice import VoiceFolder, partial_result, write_record
from tensorflow_tts.store.voice_record import VoiceRecord, clip_checksums
from tensorflow_tts.synthesis.backend import missing_inputs
from tensorflow_tts.workflows import voice_scoring
from tensorflow_tts.workflows.extraction import extract
from tensorflow_tts.workflows.voice_plan import (
    Bases,
    Plan,
    make_plan,
    reads_alike,
    tuning_changes,
    vocoder_changes,
)
from tensorflow_tts.workflows.voice_scoring import Scored

log = logging.getLogger(__name__)

_TRAINING_SECTIONS = ("model", "data", "train", "loss")
# The acoustic model's share of the time, when it is tuned and when it starts from nothing.
_TUNING_SHARE, _SCRATCH_SHARE = 0.5, 0.75
# Exporting and scoring take about this many times as long as importing TensorFlow, which shows
# how quick and how busy the machine is.
_CLOSING_IMPORTS, _LEAST_CLOSING_SECONDS = 3, 30
_LEAST_MINUTES = 0.01
_ACOUSTIC, _VOCODER = "fastspeech2-small", "source-filter"
# Spectral losses alone would soon blur a vocoder that has only minutes to learn.
_TUNED_VOCODER: dict[str, Any] = {"train.discriminator_warmup": 150}
# These speak of runs, models and settings, which this job handles for the user.
_TECHNICAL_LOGS = (
    "trainers",
    "datasets",
    "models",
    "modeling",
    "export",
    "synthesis",
    "corpus.base_model",
)


@dataclass(frozen=True)
class MadeVoice:
    """A new voice.

    Attributes:
        samples: A folder of its speech, under `after/`, and its base's, under `before/`.
        before: The scores on the held-out clips of what training started from, if anything.
        after: The voice's own scores, if any clip is held out.
        improved: False if training gained nothing, so that the voice sounds as it did before.
        work: The folder of working files, which holds the recordings.
        page: A page in `work` that plays the recordings beside both voices.
    """

    path: Path
    samples: Path
    has_vocoder: bool
    before: Evaluation | None
    after: Evaluation | None
    improved: bool
    work: Path
    page: Path


def make_voice(
    corpora: PathLike | Sequence[PathLike],
    voice: PathLike,
    *,
    minutes: float = 15,
    base: PathLike | None = None,
    like: PathLike | None = None,
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> MadeVoice:
    """Turn recordings into an exported voice. Called again, it trains the same voice further.

    Args:
        corpora: One corpus or several.
        voice: A new or empty folder, or a voice. Working files go beside it, in `VOICE.work`.
        minutes: The time for the whole job, which the acoustic model and the vocoder share.
        base: A voice or an acoustic model to fine-tune, or `"scratch"` for none. By default it is
            as much of the bundled voice as fits the language and the features.
        like: A model whose features and front end to use, without its weights.
        config: A YAML file of `preprocess` settings.
        overrides: Settings by dotted key. Those under `model`, `data`, `train` and `loss` go to
            the acoustic model's run, and the rest to `preprocess`.
    """
    if not 0 < minutes < math.inf:
        raise SettingsError(f"--minutes must be above zero, not {minutes:g}.")
    if base is not None and like is not None:
        raise SettingsError("--from already prepares the corpus like its voice. Leave out --like.")
    end, folder = time.monotonic() + 60 * minutes, VoiceFolder(Path(voice))
    roots = [Path(corpora)] if isinstance(corpora, str | os.PathLike) else list(map(Path, corpora))
    folder.check(roots)
    training = {k: v for k, v in (overrides or {}).items() if k.split(".")[0] in _TRAINING_SECTIONS}
    preparing = {k: v for k, v in (overrides or {}).items() if k not in training}

    def settings_like(model: PathLike | None) -> PrepareSettings:
        return load_settings(config, preparing, None if model is None else StoredModel.find(model))

    with claimed(folder.work), _technical_log(folder.work), contextlib.ExitStack() as stack:
        folder.migrate()
        plan = make_plan(folder, base, like, settings_like, training)
        settings = settings_like(plan.like)
        progress = stack.enter_context(JobProgress.shown())
        progress.stage("Reading the recordings", end, _LEAST_CLOSING_SECONDS)
        dump = preprocess(
            roots, folder.work / "dump", config=config, overrides=preparing, like=plan.like
        )
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        job = _VoiceJob(folder, dump, plan, progress, end, scratch)
        return job.run(training, named=settings.corpus.speaker is not None)


class _VoiceJob:
    """The stages of `make_voice` that follow preprocessing."""

    def __init__(
        self,
        folder: VoiceFolder,
        dump: Dump,
        plan: Plan,
        progress: JobProgress,
        end: float,
        scratch: Path,
    ) -> None:
        self.folder, self.dump, self.plan, self.progress = folder, dump, plan, progress
        self.end, self.scratch, self.closing = end, scratch, float(_LEAST_CLOSING_SECONDS)
        self.checksums = clip_checksums(dump)
        self.speakers = list(self.checksums)

    def run(self, training: Mapping[str, Any], *, named: bool) -> MadeVoice:
        plan, folder, base = self.plan, self.folder, self.plan.base
        known = plan.record.match_speakers(self.checksums, folder.path, named=named)
        record = plan.record.with_recordings(self.checksums, known)
        self._stage("Listening to the voice to start from")
        sources = self._base_speakers()
        before = None
        # A base of another language is no voice to fall back on.
        if base.voice and reads_alike(base.voice, self.dump):
            before = voice_scoring.score(self.dump, base.voice, sources)
        self._import_tensorflow()
        start = self._with_speakers(base.acoustic, sources, "base") if base.acoustic else None

        resumed = plan.resumed
        folder.begin(record, plan.unfinished)
        begun = resumed.acoustic and self._with_speakers(resumed.acoustic, known, "resumed")
        acoustic = self._train_acoustic(begun or start, record, training)
        vocoder = self._train_vocoder(acoustic, resumed.vocoder or base.vocoder)

        # In order of promise. The first that is no worse than the start is kept.
        candidates = [Bases(acoustic=acoustic, vocoder=vocoder)]
        if before and self.dump.split("valid"):
            candidates += [Bases(None, acoustic, base.vocoder), Bases(None, start, base.vocoder)]
        with staging_folder(folder.path) as stage:
            after, improved = self._stage_best(list(dict.fromkeys(candidates)), before, stage)
            first = self.speakers[0]
            voice_scoring.write_samples(self.dump, stage, first, stage / "samples" / "after")
            if base.voice and before:
                samples = stage / "samples" / "before"
                voice_scoring.write_samples(self.dump, base.voice, sources[first], samples)
            write_record(stage, record)
            install(stage, folder.path, folder.own_files())
        folder.finish()

        page, held_out = folder.work / "compare.html", bool(self.dump.split("valid"))
        if after:
            voice_scoring.write_page(page, folder.path.resolve().name, self.dump, before, after)
        return MadeVoice(
            path=folder.path,
            samples=folder.path / "samples",
            has_vocoder=folder.model("vocoder") is not None,
            before=before.evaluation if before and held_out else None,
            after=after.evaluation if after and held_out else None,
            improved=improved,
            work=folder.work,
            page=page,
        )

    def _stage(self, name: str) -> None:
        self.progress.stage(name, self.end, self.closing)

    def _seconds_to_train(self) -> float:
        return self.end - self.closing - time.monotonic()

    def _import_tensorflow(self) -> None:
        began = time.monotonic()
        with silenced_stderr():
            importlib.import_module("tensorflow_tts.trainers.launch")
        self.closing = max(self.closing, _CLOSING_IMPORTS * (time.monotonic() - began))

    def _base_speakers(self) -> dict[str, str]:
        """Return the base's speaker that each of ours starts from: themself, or the nearest."""
        base, own = self.plan.base, self.folder.record()
        if base.voice is None:
            return {}
        candidates = StoredModel.find(base.voice).spec.speakers
        if own is not None:
            known = own.match_speakers(self.checksums, self.folder.path, named=True)
        else:
            known = {name: name for name in self.speakers if name in candidates}
        others = [name for name in self.speakers if name not in known]
        found = known | voice_scoring.nearest_speakers(self.dump, base.voice, others, candidates)
        return {name: found[name] for name in self.speakers}

    def _with_speakers(self, model: Path, sources: Mapping[str, str], name: str) -> Path:
        from tensorflow_tts.modeling.folder import save_model
        from tensorflow_tts.modeling.transfer import with_speakers

        save_model(with_speakers(model, sources), self.scratch / name)
        _copy_files(model, self.scratch / name, [DISCRIMINATOR_FILE])
        return self.scratch / name

    def _train_acoustic(
        self, start: Path | None, record: VoiceRecord, changes: Mapping[str, Any]
    ) -> Path:
        self._stage("Learning how the speaker talks")
        share = _TUNING_SHARE if record.pretrained else _SCRATCH_SHARE
        if start and not _vocoder_for(start, self.plan.base.vocoder):
            share = 1.0
        if start and record.pretrained:
            changes = merge(tuning_changes(start, self.dump), changes)
        best = self._train("acoustic", start or _ACOUSTIC, changes, share)
        return self._with_speakers(best, {name: name for name in self.speakers}, "acoustic")

    def _train_vocoder(self, acoustic: Path, base: Path | None) -> Path | None:
        if (start := _vocoder_for(acoustic, base)) is None:
            return None
        self._stage("Learning how the speaker sounds")
        changes = {}
        if start == _VOCODER:
            changes = vocoder_changes(self.dump.info.features)
        elif not (Path(start) / DISCRIMINATOR_FILE).is_file():
            changes = _TUNED_VOCODER
        extract("mels", acoustic, self.dump.path)
        return self._train("vocoder", start, changes | {"train.predicted_mels": True}, 1.0)

    def _train(self, role: str, start: PathLike, changes: Mapping[str, Any], share: float) -> Path:
        from tensorflow_tts.trainers import train

        # A planned length ends the run, also when there is time to spare.
        steps = (merge({}, changes).get("train") or {}).get("steps")
        run = train(
            start,
            self.dump.path,
            self.folder.new_run(role),
            steps=steps if isinstance(steps, int) else None,
            minutes=max(share * self._seconds_to_train() / 60, _LEAST_MINUTES),
            overrides=merge({"train": {"save_discriminator": True}}, changes),
        )
        return partial_result(run.path) or run.path

    def _stage_best(
        self, candidates: Sequence[Bases], before: Scored | None, stage: Path
    ) -> tuple[Scored | None, bool]:
        """Export the voice to keep into `stage`. Return its scores, and whether it is a new one."""
        for index, candidate in enumerate(candidates):
            self.progress.stage("Exporting and checking the voice", time.monotonic() + self.closing)
            for folder in list(stage.iterdir()):
                shutil.rmtree(folder)
            for role, model in (("acoustic", candidate.acoustic), ("vocoder", candidate.vocoder)):
                if model:
                    _copy_files(model, stage / role, (*MODEL_FILES, DISCRIMINATOR_FILE))
            export(stage, stage / "tflite")
            if index and candidate is candidates[-1]:
                break
            after = voice_scoring.score(self.dump, stage)
            if len(candidates) == 1 or (after and before and not after.is_worse_than(before)):
                return after, True
        return before, False


def _copy_files(source: Path, target: Path, names: Sequence[str]) -> None:
    target.mkdir(exist_ok=True)
    for name in names:
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name)


def _vocoder_for(acoustic: Path, base: Path | None) -> PathLike | None:
    """Return the vocoder or preset to train, if there is one whose needs the model meets."""
    model = StoredModel.open(acoustic)
    if base and not missing_inputs(model, StoredModel.open(base)):
        return base
    return _VOCODER if "f0" in model.outputs else None


@contextlib.contextmanager
def _technical_log(work: Path) -> Iterator[None]:
    """Send the engineer's notices to `log.txt`, in place of the user's screen."""
    handler = logging.FileHandler(work / "log.txt", encoding="utf-8", errors="replace", delay=True)
    loggers = [logging.getLogger(f"tensorflow_tts.{name}") for name in _TECHNICAL_LOGS]
    for logger in loggers:
        logger.addHandler(handler)
        logger.propagate = False
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
            logger.propagate = True
        handler.close()
