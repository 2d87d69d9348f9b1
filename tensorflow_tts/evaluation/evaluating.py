"""`evaluate`: synthesise a test set with a voice, and score the audio."""

import functools
import json as json_format
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio import recognition
from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, TextError, listing
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs, write_output
from tensorflow_tts.core.progress import progress
from tensorflow_tts.evaluation import perceptual
from tensorflow_tts.evaluation.distances import compare
from tensorflow_tts.evaluation.perceptual import QualityPredictor, SpeakerEncoder
from tensorflow_tts.evaluation.scores import Evaluation, SentenceScore
from tensorflow_tts.evaluation.test_set import EvaluationItem, read_recordings, read_sentences
from tensorflow_tts.evaluation.word_errors import word_errors, words
from tensorflow_tts.synthesis.backend import Backend, check_pair
from tensorflow_tts.synthesis.loading import ModelSource, find_voice
from tensorflow_tts.synthesis.mastering import master
from tensorflow_tts.synthesis.resynthesis import analyse
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.synthesis.vocoding import vocode
from tensorflow_tts.synthesis.voice import Voice, open_models
from tensorflow_tts.text import normalize
from tensorflow_tts.text.language import other_language

# Returns an item's audio, and the seconds that the models took to make it.
_Synthesizer = Callable[[EvaluationItem], tuple[np.ndarray, float]]

_REFERENCE_CLIPS = 40

_log = logging.getLogger(__name__)


def evaluate(
    voice: PathLike | None = None,
    *,
    corpus: PathLike | None = None,
    file: PathLike | None = None,
    vocoder: PathLike | None = None,
    speaker: str | None = None,
    out_dir: PathLike | None = None,
    json: PathLike | None = None,
    recognize: bool = True,
) -> Evaluation:
    """Measure a voice's speed, size, likeness to recordings and intelligibility.

    Args:
        voice: A voice, run, model or export. A vocoder alone resynthesises the recordings.
        corpus: Recordings that the voice was not trained on, or a dump, for its validation clips.
        file: In place of `corpus`, sentences, one a line.
        vocoder: Replaces the voice's own.
        speaker: The speaker of every sentence. By default it is each clip's own speaker if the
            voice has one of that name, and otherwise the voice's first speaker.
        out_dir: A folder for the speech, as WAV files numbered by line or by recording.
        json: A file for the result.
        recognize: Whether to score word errors, quality and likeness, with those of their models
            that are installed.
    """
    if (corpus is None) == (file is None):
        raise InputError("Give --corpus for recordings, or --file for sentences, and not both.")
    sources = find_voice(voice, vocoder)
    features, vocabulary = sources[0].features, sources[0].vocabulary
    if file is None:
        phonemes = vocabulary is not None and vocabulary.text.frontend == "phonemes"
        items = read_recordings(Path(corpus or ""), features.sample_rate, phonemes=phonemes)
    else:
        items = read_sentences(Path(file))
    outputs = _outputs(items, out_dir, by_line=file is not None)
    check_outputs([json], [file, *(item.path for item in items)], generated=outputs.values())

    def save(item: EvaluationItem, speech: Speech) -> None:
        if outputs:
            speech.save(outputs[item.id])

    result = score_items(LoadedModels(sources), items, save, speaker=speaker, recognize=recognize)
    if json is not None:
        write_output(json, json_format.dumps(asdict(result), indent=1) + "\n")
    return result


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
    recognizer = _recognizer(english) if recognize else None
    perceive = _perceptual_scorer(items, features.sample_rate) if recognize else None

    scores = []
    for item, audio, seconds in _synthesize_all(items, synthesize):
        on_speech(item, Speech(audio, features.sample_rate))
        score = _score(item, audio, seconds, features, recognizer)
        scores.append(replace(score, **perceive(item, audio)) if perceive else score)
    return Evaluation.of(scores, models.size)


def _outputs(
    items: Sequence[EvaluationItem], out_dir: PathLike | None, *, by_line: bool
) -> dict[str, Path]:
    """Return each item's file by its id, and keep speech out of the recordings' folder."""
    if out_dir is None:
        return {}
    paths = {
        item.id: Path(out_dir, f"{int(item.id) if by_line else number:04}.wav")
        for number, item in enumerate(items, 1)
    }
    if Path(out_dir).resolve() in {item.path.parent.resolve() for item in items if item.path}:
        raise InputError(f"{out_dir} holds the recordings. Give --out-dir another folder.")
    return paths


def _speak(voice: Voice, speaker: str | None, item: EvaluationItem) -> tuple[np.ndarray, float]:
    speaker = speaker or (item.speaker if item.speaker in voice.speakers else None)
    began = time.perf_counter()
    return voice.synthesize(item.text, speaker=speaker).audio, time.perf_counter() - began


def _resynthesize(vocoder: Backend, item: EvaluationItem) -> tuple[np.ndarray, float]:
    assert item.recording is not None
    frames, features = analyse(vocoder, item.recording()), vocoder.info.features
    began = time.perf_counter()
    chunks = vocode(vocoder, frames, 0, low_latency=False)
    chunks = master(chunks, len(frames["mel"]) * features.hop, features.sample_rate)
    return np.concatenate(list(chunks)), time.perf_counter() - began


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


def _recognizer(english: bool) -> recognition.Recognizer | None:
    if not recognition.is_installed():
        _log.info('For the word error rate, run `pip install "tensorflow-tts[evaluate]"`.')
    elif not english:
        _log.info("There is no word error rate, because the recogniser knows only English.")
    else:
        try:
            return recognition.Recognizer()
        except InputError as error:
            _log.warning("There is no word error rate. %s", error)
    return None


def _perceptual_scorer(
    items: Sequence[EvaluationItem], rate: int
) -> Callable[[EvaluationItem, np.ndarray], dict[str, Any]]:
    """Return a function that gives the `quality` and `likeness` that can be measured."""
    if not perceptual.is_installed(*QualityPredictor.packages, *SpeakerEncoder.packages):
        _log.info("For predicted quality and speaker likeness, run `%s`.", perceptual.INSTALL)
        return lambda item, audio: {}
    predictor, encoder = QualityPredictor(), SpeakerEncoder()

    @functools.cache
    def reference(speaker: str | None) -> np.ndarray:
        own = [item.recording for item in items if item.recording and item.speaker == speaker]
        return encoder.embed((read() for read in own[:_REFERENCE_CLIPS]), rate)

    def score(item: EvaluationItem, audio: np.ndarray) -> dict[str, Any]:
        scores = {"quality": predictor.score(audio, rate)}
        if item.recording is not None:
            scores["likeness"] = float(encoder.embed([audio], rate) @ reference(item.speaker))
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
    return sum(
        path.stat().st_size for path in (source.path, *source.path.rglob("*")) if path.is_file()
    )
