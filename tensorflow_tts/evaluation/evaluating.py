"""`evaluate`: say sentences with a voice, and score what comes out."""

import json as json_format
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, TextError, listing
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs, write_output
from tensorflow_tts.core.progress import progress
from tensorflow_tts.evaluation import recognition
from tensorflow_tts.evaluation.distances import compare
from tensorflow_tts.evaluation.material import Item, read_recordings, read_sentences
from tensorflow_tts.evaluation.scores import Evaluation, SentenceScore
from tensorflow_tts.synthesis.backend import Backend, check_pair
from tensorflow_tts.synthesis.loading import ModelSource, find_voice
from tensorflow_tts.synthesis.mastering import master
from tensorflow_tts.synthesis.resynthesis import analyse
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.synthesis.vocoding import vocode
from tensorflow_tts.synthesis.voice import Voice, open_models
from tensorflow_tts.text import normalize
from tensorflow_tts.text.language import other_language

# Does what is not to be timed for an item, and returns the work that is.
Maker = Callable[[Item], Callable[[], np.ndarray]]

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
        corpus: Recordings that the voice has not learned, or a dump, for its held-out clips.
        file: In place of `corpus`, sentences, one a line.
        vocoder: Replaces the voice's own.
        speaker: Who says everything. By default it is each clip's own speaker, if the voice has
            one of that name, and else its first.
        out_dir: A folder for the speech, as WAV files numbered by line or by recording.
        json: A file for the result.
        recognize: Whether to count word errors, if the `evaluate` extra is installed.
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

    def save(item: Item, speech: Speech) -> None:
        if outputs:
            speech.save(outputs[item.id])

    result = score_items(sources, items, save, speaker=speaker, recognize=recognize)
    if json is not None:
        write_output(json, json_format.dumps(asdict(result), indent=1) + "\n")
    return result


def score_items(
    sources: tuple[ModelSource, ModelSource | None],
    items: Sequence[Item],
    on_speech: Callable[[Item, Speech], object] = lambda item, speech: None,
    *,
    speaker: str | None = None,
    recognize: bool = False,
) -> Evaluation:
    """Say or resynthesise each item with the models that `find_voice` found, and score it."""
    first, second = open_models(*sources)
    features = first.info.features
    if first.info.role != "vocoder":
        maker = _speaking(Voice(first, second), speaker)
        english = check_pair(first.info).text.is_english
    elif items[0].recording is None:
        raise InputError(
            f"{first.info.name} is a vocoder, which cannot read text. Give it --corpus."
        )
    else:
        maker = _resynthesising(first)
        english = other_language("\n".join(item.text for item in items)) is None
    recognizer = _recognizer(english) if recognize else None

    scores = []
    for item, audio, seconds in _make_all(items, maker):
        on_speech(item, Speech(audio, features.sample_rate))
        scores.append(_score(item, audio, seconds, features, recognizer))
    return Evaluation.of(scores, sum(_size(source) for source in sources if source))


def _outputs(items: Sequence[Item], out_dir: PathLike | None, *, by_line: bool) -> dict[str, Path]:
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


def _speaking(voice: Voice, speaker: str | None) -> Maker:
    def prepare(item: Item) -> Callable[[], np.ndarray]:
        who = speaker or (item.speaker if item.speaker in voice.speakers else None)
        return lambda: voice.synthesize(item.text, speaker=who).audio

    return prepare


def _resynthesising(vocoder: Backend) -> Maker:
    def prepare(item: Item) -> Callable[[], np.ndarray]:
        assert item.recording is not None
        frames = analyse(vocoder, item.recording())
        features = vocoder.info.features
        length = len(frames["mel"]) * features.hop

        def make() -> np.ndarray:
            chunks = vocode(vocoder, frames, 0, hurry=False)
            return np.concatenate(list(master(chunks, length, features.sample_rate)))

        return make

    return prepare


def _make_all(items: Sequence[Item], maker: Maker) -> Iterator[tuple[Item, np.ndarray, float]]:
    """Yield each item that can be said, its audio, and the time taken."""
    silent, warm = [], False
    for item in progress(items, desc="sentences", unit="sentence", delay=2):
        try:
            make = maker(item)
            if not warm:
                # The first call reads the dictionary and sets up the models.
                make()
                warm = True
            began = time.perf_counter()
            audio = make()
            yield item, audio, time.perf_counter() - began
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


def _score(
    item: Item,
    audio: np.ndarray,
    compute_seconds: float,
    features: Features,
    recognizer: recognition.Recognizer | None,
) -> SentenceScore:
    score = SentenceScore(item.id, item.text, len(audio) / features.sample_rate, compute_seconds)
    if item.recording is not None:
        score = replace(score, **asdict(compare(audio, item.recording(), features)))
    if recognizer is not None:
        said = recognition.words(normalize(item.text))
        heard = recognizer.hear(audio, features.sample_rate)
        errors = recognition.word_errors(said, heard.split())
        score = replace(score, heard=heard, words=len(said), word_errors=errors)
    return score


def _size(source: ModelSource) -> int:
    return sum(
        path.stat().st_size for path in (source.path, *source.path.rglob("*")) if path.is_file()
    )
