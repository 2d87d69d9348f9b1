"""`make_voice`: from recordings to an exported voice."""

import contextlib
import logging
import math
import os
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.files import PathLike, claimed
from tensorflow_tts.core.progress import JobProgress
from tensorflow_tts.corpus.settings import PrepareSettings, load_settings
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.store.voice import VoiceFolder
from tensorflow_tts.workflows.voice_job import LEAST_CLOSING_SECONDS, MadeVoice, VoiceJob
from tensorflow_tts.workflows.voice_plan import make_plan
from tensorflow_tts.workflows.voice_recordings import as_corpora

_TRAINING_SECTIONS = ("model", "data", "train", "loss")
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
        corpora: One corpus or several. Audio or video files are first cut into one, as by
            `segment`.
        voice: A new or empty folder, or a voice. Working files go beside it, in `VOICE.work`.
        minutes: The time for all that follows the cutting, which the acoustic model and the
            vocoder share.
        base: A voice or a model to fine-tune, such as `"piper:en_US-john-medium"`, or `"scratch"`
            for none. By default it is as much of the bundled voice as fits the language and the
            features.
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
        began = time.monotonic()
        roots = as_corpora(roots, folder, settings, has_language="text.language" in preparing)
        # Cutting an hour of speech must not use up the time for training.
        end += time.monotonic() - began
        for section in ("denoise", "loudness"):
            if getattr(settings, section).enabled is None:
                preparing[f"{section}.enabled"] = True
        progress = stack.enter_context(JobProgress.shown())
        progress.stage("Reading the recordings", end, LEAST_CLOSING_SECONDS)
        dump = preprocess(
            roots, folder.work / "dump", config=config, overrides=preparing, like=plan.like
        )
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        job = VoiceJob(folder, dump, plan, progress, end, scratch)
        return job.run(training, named=settings.corpus.speaker is not None)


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
