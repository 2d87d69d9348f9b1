"""Speaking a test set with a voice, and measuring each sentence."""

import contextlib
import functools
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tensorflow_tts.audio import recognition
from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, TextError, listing
from tensorflow_tts.core.progress import progress
from tensorflow_tts.core.torch_process import torch_process
from tensorflow_tts.evaluation import perceptual
from tensorflow_tts.evaluation.distances import compare
from tensorflow_tts.evaluation.scores import Evaluation, SentenceScore
from tensorflow_tts.evaluation.test_set import EvaluationItem
from tensorflow_tts.evaluation.word_errors import word_errors, words
from tensorflow_tts.store.export import MANIFEST
from tensorflow_tts.synthesis.backend import Backend, check_pair
from tensorflow_tts.synthesis.loading import ModelSource, open_models
from tensorflow_tts.synthesis.resynthesis import analyse, vocode_whole
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.synthesis.voice import Voice
from tensorflow_tts.text import normalize
from tensorflow_tts.text.language import other_language

# Returns an item's audio, and the seconds that the models took to make it.
_Synthesizer = Callable[[EvaluationItem], tuple[np.ndarray, float]]

_REFERENCE_CLIPS = 40

_log = logging.getLogger(__name__)


class LoadedModels:
    """The models that `find_voice` found, loaded, and their size on disk in bytes."""

    def __init__(self, sources: tuple[ModelSource, ModelSource | None]) -> None:
        self.backends = open_models(*sources)
        self.size = sum(_size(source) for source in sources if source)


def score_items(
    models: LoadedModels,
    items: Sequence[EvaluationItem],
    on_speech: Callable[[EvaluationItem, Speech], object] = lambda item, speech: None,
    *,
    speaker: str | None = None,
    recognize: bool = False,
) -> Evaluation:
    """Say or resynthesise each item, and score it."""
    first, second = models.backends
    features = first.info.features
    if first.info.role != "vocoder":
        synthesize = functools.partial(_speak, Voice(first, second), speaker)
        english = check_pair(first.info).text.is_english
    elif items[0].recording is None:
        raise InputError(
            f"{first.info.name} is a vocoder, which cannot read text. Give it --corpus."
        )
    else:
        synthesize = functools.partial(_resynthesize, first)
        english = other_language("\n".join(item.text for item in items)) is None

    scores = []
    with contextlib.ExitStack() as stack:
        recognizer = _recognizer(english, stack) if recognize else None
        perceive = _perceptual_scorer(items, features.sample_rate, stack) if recognize else None
        for item, audio, seconds in _synthesize_all(items, synthesize):
            on_speech(item, Speech(audio, features.sample_rate))
            score = _score(item, audio, seconds, features, recognizer)
            scores.append(replace(score, **perceive(item, audio)) if perceive else score)
    return Evaluation.of(scores, models.size)


def _speak(voice: Voice, speaker: str | None, item: EvaluationItem) -> tuple[np.ndarray, float]:
    speaker = speaker or (item.speaker if item.speaker in voice.speakers else None)
    began = time.perf_counter()
    return voice.synthesize(item.text, speaker=speaker).audio, time.perf_counter() - began


def _resynthesize(vocoder: Backend, item: EvaluationItem) -> tuple[np.ndarray, float]:
    assert item.recording is not None
    frames = analyse(vocoder, item.recording())
    began = time.perf_counter()
    return vocode_whole(vocoder, frames), time.perf_counter() - began


def _synthesize_all(
    items: Sequence[EvaluationItem], synthesize: _Synthesizer
) -> Iterator[tuple[EvaluationItem, np.ndarray, float]]:
    """Yield each item that can be said, its audio, and the time taken."""
    silent, warm = [], False
    for item in progress(items, desc="sentences", unit="sentence", delay=2):
        try:
            if not warm:
                # The first call reads the dictionary and sets up the models, so it is not timed.
                synthesize(item)
                warm = True
            yield item, *synthesize(item)
        except TextError:
            silent.append(item.id)
    if not warm:
        raise TextError("The voice can say none of the sentences. Give text in its language.")
    if silent:
        _log.warning("Leaving out what the voice cannot say: %s.", listing(silent))


def _recognizer(english: bool, stack: contextlib.ExitStack) -> recognition.Recognizer | None:
    if not recognition.is_installed():
        _log.info('For the word error rate, run `pip install "tensorflow-tts[evaluate]"`.')
    elif not english:
        _log.info("There is no word error rate, because the recogniser knows only English.")
    else:
        try:
            return stack.enter_context(recognition.open_recognizer())
        except InputError as error:
            _log.warning("There is no word error rate. %s", error)
    return None


def _perceptual_scorer(
    items: Sequence[EvaluationItem], rate: int, stack: contextlib.ExitStack
) -> Callable[[EvaluationItem, np.ndarray], dict[str, Any]]:
    """Return a function that gives the `quality` and `likeness` that can be measured."""
    if not perceptual.is_installed():
        _log.info("For predicted quality and speaker likeness, run `%s`.", perceptual.INSTALL)
        return lambda item, audio: {}
    models = stack.enter_context(torch_process("The quality model", perceptual.PerceptualModels))

    @functools.cache
    def reference(speaker: str | None) -> np.ndarray:
        own = [item.recording for item in items if item.recording and item.speaker == speaker]
        return models.embed([read() for read in own[:_REFERENCE_CLIPS]], rate)

    def score(item: EvaluationItem, audio: np.ndarray) -> dict[str, Any]:
        scores = {"quality": models.quality(audio, rate)}
        if item.recording is not None:
            scores["likeness"] = float(models.embed([audio], rate) @ reference(item.speaker))
        return scores

    return score


def _score(
    item: EvaluationItem,
    audio: np.ndarray,
    compute_seconds: float,
    features: Features,
    recognizer: recognition.Recognizer | None,
) -> SentenceScore:
    score = SentenceScore(item.id, item.text, len(audio) / features.sample_rate, compute_seconds)
    if item.recording is not None:
        score = replace(score, **asdict(compare(audio, item.recording(), features)))
    if recognizer is not None:
        said = words(normalize(item.text))
        heard = words(recognizer.transcribe(audio, features.sample_rate))
        errors = word_errors(said, heard)
        score = replace(score, heard=" ".join(heard), words=len(said), word_errors=errors)
    return score


def _size(source: ModelSource) -> int:
    files = (path for path in source.files() if path.is_file() and path.name != MANIFEST)
    return sum(path.stat().st_size for path in files)
