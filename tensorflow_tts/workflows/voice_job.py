"""The stages of `make_voice` that follow preprocessing: train, export and score."""

import importlib
import logging
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import listing
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.core.progress import JobProgress
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import merge
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.evaluation.scores import Evaluation
from tensorflow_tts.evaluation.scoring import LoadedModels
from tensorflow_tts.export import export
from tensorflow_tts.preprocessing.dropping import drop_clips
from tensorflow_tts.preprocessing.screening import find_unaligned
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.model import DISCRIMINATOR_FILE, MODEL_FILES, StoredModel
from tensorflow_tts.store.voice import VoiceFolder, partial_result, write_record
from tensorflow_tts.store.voice_record import VoiceRecord, clip_checksums
from tensorflow_tts.synthesis.backend import check_pair, missing_inputs
from tensorflow_tts.workflows import voice_scoring
from tensorflow_tts.workflows.extraction import extract
from tensorflow_tts.workflows.voice_plan import Bases, Plan, reads_alike
from tensorflow_tts.workflows.voice_recipes import Recipe, text_model_recipe, vocoder_recipe
from tensorflow_tts.workflows.voice_scoring import Scored

# The acoustic model's share of the time, when it is tuned and when it starts from nothing.
_TUNING_SHARE, _SCRATCH_SHARE = 0.5, 0.75
# Exporting and scoring take about this many times as long as importing TensorFlow, which shows
# how quick and how busy the machine is.
_CLOSING_IMPORTS, LEAST_CLOSING_SECONDS = 3, 30
_LEAST_MINUTES = 0.01
_ACOUSTIC, _VOCODER = "fastspeech2-small", "source-filter"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MadeVoice:
    """A new voice.

    Attributes:
        has_vocoder: False if the voice speaks through Griffin-Lim.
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


class VoiceJob:
    """One call of `make_voice`, which must be done by the time `end`."""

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
        self.end, self.scratch, self.closing = end, scratch, float(LEAST_CLOSING_SECONDS)
        self.checksums = clip_checksums(dump)
        self.speakers = list(self.checksums)

    def run(self, training: Mapping[str, Any], *, named: bool) -> MadeVoice:
        plan, folder, base = self.plan, self.folder, self.plan.base
        known = plan.record.match_speakers(self.checksums, folder.path, named=named)
        record = plan.record.with_recordings(self.checksums, known)
        self._leave_out_unaligned()
        self._stage("Listening to the voice to start from")
        old = voice_scoring.load(base.voice) if base.voice else None
        sources = self._base_speakers(old) if old else {}
        before = None
        # A base of another language is no voice to fall back on.
        if old and base.voice and reads_alike(base.voice, self.dump):
            before = voice_scoring.score(self.dump, old, sources)
        self._import_tensorflow()
        start = self._with_speakers(base.text_model, sources, "base") if base.text_model else None

        resumed = plan.resumed
        folder.begin(record, plan.unfinished)
        begun = resumed.text_model and self._with_speakers(resumed.text_model, known, "resumed")
        trained = self._train_text_model(begun or start, record, training)
        vocoder = self._train_vocoder(trained, resumed.vocoder or base.vocoder)

        # In order of promise. The first that is no worse than the start is kept.
        candidates = [Bases(text_model=trained, vocoder=vocoder)]
        if before and self.dump.split("valid"):
            candidates += [Bases(None, trained, base.vocoder), Bases(None, start, base.vocoder)]
        with staging_folder(folder.path) as stage:
            after, improved = self._stage_best(list(dict.fromkeys(candidates)), before, stage)
            first, new, samples = self.speakers[0], voice_scoring.load(stage), stage / "samples"
            voice_scoring.write_samples(self.dump, new, first, samples / "after")
            if old and before:
                voice_scoring.write_samples(self.dump, old, sources[first], samples / "before")
            write_record(stage, record)
            install(stage, folder.path, folder.own_files())
        folder.finish()

        page, held_out = folder.work / "compare.html", bool(self.dump.split("valid"))
        if after:
            voice_scoring.write_page(page, folder.path.resolve().name, self.dump, before, after)
        return MadeVoice(
            path=folder.path,
            samples=folder.path / "samples",
            has_vocoder=any(map(folder.model, ("vocoder", "end_to_end"))),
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

    def _leave_out_unaligned(self) -> None:
        self._stage("Matching the recordings with their text")
        if ids := find_unaligned(self.dump):
            log.warning(
                f"Leaving out {len(ids):,} of {len(self.dump.clips):,} clips, whose audio does not "
                f"fit their text: {listing(ids, 20)}. `check --listen` shows what they say."
            )
            self.dump = drop_clips(self.dump, set(ids))

    def _import_tensorflow(self) -> None:
        began = time.monotonic()
        with silenced_stderr():
            import_tensorflow()
            importlib.import_module("tensorflow_tts.trainers.launch")
        self.closing = max(self.closing, _CLOSING_IMPORTS * (time.monotonic() - began))

    def _base_speakers(self, base: LoadedModels) -> dict[str, str]:
        """Return the base's speaker that each of ours starts from: themself, or the nearest."""
        own, candidates = self.folder.record(), check_pair(base.backends[0].info).speakers
        if own is not None:
            known = own.match_speakers(self.checksums, self.folder.path, named=True)
        else:
            known = {name: name for name in self.speakers if name in candidates}
        others = [name for name in self.speakers if name not in known]
        found = known | voice_scoring.nearest_speakers(self.dump, base, others, candidates)
        return {name: found[name] for name in self.speakers}

    def _with_speakers(self, model: Path, sources: Mapping[str, str], name: str) -> Path:
        from tensorflow_tts.modeling.folder import save_model
        from tensorflow_tts.modeling.transfer import with_speakers

        save_model(with_speakers(model, sources), self.scratch / name)
        _copy_files(model, self.scratch / name, [DISCRIMINATOR_FILE])
        return self.scratch / name

    def _train_text_model(
        self, start: Path | None, record: VoiceRecord, changes: Mapping[str, Any]
    ) -> Path:
        self._stage("Learning how the speaker talks")
        share = _TUNING_SHARE if record.pretrained else _SCRATCH_SHARE
        if start and not _vocoder_for(start, self.plan.base.vocoder):
            share = 1.0
        recipe = text_model_recipe(start if record.pretrained else None, self.dump)
        role = StoredModel.open(start).role if start else "acoustic"
        best = self._train(role, start or _ACOUSTIC, recipe.with_changes(changes), share)
        return self._with_speakers(best, {name: name for name in self.speakers}, "acoustic")

    def _train_vocoder(self, acoustic: Path, base: Path | None) -> Path | None:
        if (start := _vocoder_for(acoustic, base)) is None:
            return None
        self._stage("Learning how the speaker sounds")
        tuned = None if start == _VOCODER else Path(start)
        recipe = vocoder_recipe(tuned, self.dump, pretrained=self.plan.record.pretrained)
        extract("mels", acoustic, self.dump.path)
        return self._train("vocoder", start, recipe, 1.0)

    def _train(self, role: str, start: PathLike, recipe: Recipe, share: float) -> Path:
        from tensorflow_tts.trainers.launch import launch

        overrides = merge({"train": {"save_discriminator": True}}, recipe.changes)
        # The user's own length ends the run, also when there is time to spare.
        steps = (overrides.get("train") or {}).get("steps")
        run = launch(
            start,
            Dump.open(self.dump.path),
            self.folder.new_run(role),
            steps=steps if isinstance(steps, int) else None,
            minutes=max(share * self._seconds_to_train() / 60, _LEAST_MINUTES),
            most_steps=recipe.most_steps,
            overrides=overrides,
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
            for model in filter(None, (candidate.text_model, candidate.vocoder)):
                role = StoredModel.open(model).role
                _copy_files(model, stage / role, (*MODEL_FILES, DISCRIMINATOR_FILE))
            export(stage, stage / "tflite")
            if index and candidate is candidates[-1]:
                break
            after = voice_scoring.score(self.dump, voice_scoring.load(stage))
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
