"""`evaluate`: synthesise a test set with a voice, and score the audio."""

import json as json_format
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs, write_output
from tensorflow_tts.evaluation.scores import Evaluation
from tensorflow_tts.evaluation.scoring import LoadedModels, score_items
from tensorflow_tts.evaluation.test_set import EvaluationItem, read_recordings, read_sentences
from tensorflow_tts.synthesis.loading import find_voice
from tensorflow_tts.synthesis.speech import Speech


def evaluate(
    voice: PathLike | None = None,
    *,
    corpus: PathLike | None = None,
    file: PathLike | None = None,
    encoding: str | None = None,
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
        encoding: That of `file`, or of the corpus's transcripts. By default it is detected.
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
        items = read_recordings(
            Path(corpus or ""), features.sample_rate, encoding, phonemes=phonemes
        )
    else:
        items = read_sentences(Path(file), encoding)
    outputs = _outputs(items, out_dir, by_line=file is not None)
    check_outputs([json], [file, *(item.path for item in items)], generated=outputs.values())

    def save(item: EvaluationItem, speech: Speech) -> None:
        if outputs:
            speech.save(outputs[item.id])

    result = score_items(LoadedModels(sources), items, save, speaker=speaker, recognize=recognize)
    if json is not None:
        write_output(json, json_format.dumps(asdict(result), indent=1) + "\n")
    return result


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
