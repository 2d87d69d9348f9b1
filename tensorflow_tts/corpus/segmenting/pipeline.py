"""`segment`: from long recordings to a corpus."""

import contextlib
import logging
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile

from tensorflow_tts.audio import recognition
from tensorflow_tts.audio.encoding import to_pcm16
from tensorflow_tts.audio.reading import LongRecording
from tensorflow_tts.core.errors import CorpusError, listing
from tensorflow_tts.core.files import PathLike, as_paths
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.corpus.naming import safe_name, unique_names
from tensorflow_tts.corpus.segmenting.anchoring import ScriptIndex
from tensorflow_tts.corpus.segmenting.cutting import add_noises, choose_clips
from tensorflow_tts.corpus.segmenting.evidence import Evidence, to_evidence
from tensorflow_tts.corpus.segmenting.listening import Listener, load_hypothesis
from tensorflow_tts.corpus.segmenting.matching import MatchedWord, mark_retakes, match_words
from tensorflow_tts.corpus.segmenting.omissions import OmissionList, written
from tensorflow_tts.corpus.segmenting.pauses import Pauses
from tensorflow_tts.corpus.segmenting.results import (
    CACHE,
    CutClip,
    Omission,
    Segmentation,
    earlier_files,
    write_lists,
)
from tensorflow_tts.corpus.segmenting.script import split_script
from tensorflow_tts.corpus.segmenting.sources import Sources, find_sources

# A transcript is doubtful if any word is less probable than the first of these, or the geometric
# mean of its words is below the second.
_LEAST_WORD_PROBABILITY, _LEAST_MEAN_PROBABILITY = 0.25, 0.7

_log = logging.getLogger(__name__)


def segment(
    recordings: PathLike | Sequence[PathLike],
    corpus: PathLike,
    *,
    text: PathLike | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> Segmentation:
    """Cut recordings into clips with transcripts. Called again, it resumes.

    Args:
        recordings: Audio or video files of any length, of one speaker.
        corpus: A new or empty folder, or one that an earlier call wrote.
        text: What was read in all of them, as plain text, SRT or WebVTT. By default each has the
            `.txt`, `.srt` or `.vtt` file of its own name, or is transcribed if there is none.
        language: A code such as `fr`. By default it is detected.
        encoding: That of the text. By default it is detected.
    """
    sources = find_sources(as_paths(recordings), text, language, encoding)
    return Segmenter(sources, Path(corpus)).run()


class Segmenter:
    """One run of `segment`.

    With `for_training`, nobody will review the corpus. Doubtful clips are then left out, the clips
    of other recordings are replaced, and any language but English must have been named.
    """

    def __init__(self, sources: Sources, corpus: Path, *, for_training: bool = False) -> None:
        self.sources, self.corpus = sources, corpus
        self.for_training, self._language, self._seconds = for_training, sources.language, 0.0
        self._clips: list[CutClip] = []
        self._left_out: list[Omission] = []
        self._listeners: dict[str, Listener] = {}
        # An id must not look like a formula to a spreadsheet, or hold a separator.
        stems = [[re.sub(r"\W+", "_", safe_name(path.stem))] for path in sources.recordings]
        self._prefixes = dict(zip(sources.recordings, unique_names(stems), strict=True))

    def run(self) -> Segmentation:
        """Write the corpus."""
        paths = self.sources.recordings
        earlier = earlier_files(self.corpus, None if self.for_training else paths)
        self._require_language(paths[0])
        with staging_folder(self.corpus) as self._stage:
            (self._stage / "wavs").mkdir()
            with contextlib.ExitStack() as self._stack:
                for text, group in self.sources.groups:
                    self._cut_group(text, group)
            if not self._clips:
                raise self._nothing_found()
            self._left_out.sort(key=lambda omission: (omission.recording, omission.start))
            result = Segmentation(
                self.corpus, self._language or "en", self._seconds, self._clips, self._left_out
            )
            # `make-voice` reads the corpus with the text's --encoding, unless it has this mark.
            write_lists(result, paths, self._stage, byte_order_mark=self.for_training)
            install(self._stage, self.corpus, earlier)
        return result

    def _cut_group(self, text: str | None, paths: list[Path]) -> None:
        """Cut the recordings that share a text, or one that has none."""
        model = recognition.default_model(self._language if text else None)
        new = Listener(model, self._language, self.corpus / CACHE, self._stack)
        listener = self._listeners.setdefault(model, new)
        index = ScriptIndex(split_script(text, self._language or "en")) if text else None
        omissions = OmissionList(index.words) if index else None
        for path in paths:
            # The corpus's disk has room for the audio, where the system's may be held in memory.
            with tempfile.TemporaryFile(dir=self._stage) as spool:
                self._cut(path, LongRecording(path, spool), listener, index, omissions)
        if omissions:
            self._left_out += omissions.unread_text(paths[0].name)

    def _cut(
        self,
        path: Path,
        recording: LongRecording,
        listener: Listener,
        index: ScriptIndex | None,
        omissions: OmissionList | None,
    ) -> None:
        pauses, has_text = Pauses(recording), index is not None
        self._seconds += recording.seconds
        if pauses.is_silent:
            _log.warning("%s holds only silence or steady noise.", path)
            return
        language = self._language = listener.language(recording, pauses)
        self._require_language(path)
        files = listener.listen(recording, pauses, path.name)

        def windows() -> Iterator[Evidence]:
            for window, file in files.items():
                yield to_evidence(load_hypothesis(file), window.start, language)

        if index is None:
            transcript = " ".join(evidence.text for evidence in windows())
            index = ScriptIndex(split_script(transcript, language))
        spoken = add_noises(match_words(windows(), index, language), index.words, pauses)
        spoken = mark_retakes(spoken, index.words) if has_text else spoken
        clips = choose_clips(spoken, index.words, pauses)
        omissions = omissions or OmissionList(index.words)
        self._left_out += omissions.unused_speech(path.name, spoken, (clip[0] for clip in clips))
        for number, (places, span) in enumerate(clips, 1):
            words = spoken[places.start : places.stop]
            clip = CutClip(
                id=f"{self._prefixes[path]}_{number:04}",
                recording=path.name,
                start=round(span.start, 3),
                end=round(span.end, 3),
                text=written(index.words, (word.number for word in words)),
                doubtful=not has_text and _is_doubtful(words),
            )
            self._keep(clip, recording)

    def _keep(self, clip: CutClip, recording: LongRecording) -> None:
        if clip.doubtful and self.for_training:
            omission = Omission(clip.recording, clip.start, clip.end, "doubtful", heard=clip.text)
            self._left_out.append(omission)
            return
        # These are recordings, so they do not get the tag of synthesised audio.
        with (self._stage / "wavs" / f"{clip.id}.wav").open("wb") as file:
            samples = to_pcm16(recording.read(clip.start, clip.end))
            soundfile.write(file, samples, recording.sample_rate, format="WAV")
        self._clips.append(clip)

    def _require_language(self, path: Path) -> None:
        if self.for_training and not self.sources.is_named and self._language not in (None, "en"):
            raise CorpusError(
                f"{path} seems not to be in English. Add --language {self._language}, "
                "or --language en if it is."
            )

    def _nothing_found(self) -> CorpusError:
        heard = " ".join(omission.heard for omission in self._left_out).strip()
        sample = f' The recogniser heard "{heard[:150]}".' if heard else ""
        return CorpusError(
            f"No clip could be cut from {listing(self.sources.recordings)}.{sample} Check that it "
            "holds speech with pauses, that any text is what was read, and --language."
        )


def _is_doubtful(words: Sequence[MatchedWord]) -> bool:
    logs = np.log([max(word.confidence, 1e-9) for word in words])
    least, mean = np.exp([logs.min(), logs.mean()])
    return bool(least < _LEAST_WORD_PROBABILITY or mean < _LEAST_MEAN_PROBABILITY)
