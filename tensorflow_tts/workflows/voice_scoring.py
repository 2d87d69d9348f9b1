"""How `make_voice` judges a voice: against the held-out recordings, in numbers and on a page."""

import collections
import html
import re
import statistics
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.writing import html_player
from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.files import write_text
from tensorflow_tts.evaluation.scores import Evaluation
from tensorflow_tts.evaluation.scoring import LoadedModels, score_items
from tensorflow_tts.evaluation.test_set import EvaluationItem, dump_items
from tensorflow_tts.store.dump import Clip, Dump
from tensorflow_tts.synthesis.loading import find_voice
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.synthesis.voice import Voice

_MAX_CANDIDATES, _AUDITION_CLIPS, _PAGE_CLIPS = 8, 4, 8
# The samples are shared with the voice, so they must not repeat its transcripts.
_ENGLISH_SAMPLES = (
    "Hello. This voice was made by a computer, from recordings of a real person.",
    "Shall we meet outside the museum on Thursday, at a quarter past four?",
    "When the storm had passed, we opened every window and breathed the fresh air.",
)


@dataclass(frozen=True)
class Scored:
    """A voice's scores on the clips to compare, and its speech for the first few, by clip id."""

    evaluation: Evaluation
    speech: dict[str, np.ndarray]

    def is_worse_than(self, other: "Scored") -> bool:
        """Compare the mel-cepstral distortion, on the clips that both could say."""
        ours, theirs = (
            {s.id: s.distortion for s in side.evaluation.sentences if s.distortion is not None}
            for side in (self, other)
        )
        return sum(ours[clip] - theirs[clip] for clip in ours.keys() & theirs.keys()) > 0


def load(voice: Path) -> LoadedModels:
    """Load a voice's models once, for all that this module does with them."""
    return LoadedModels(find_voice(voice))


def nearest_speakers(
    dump: Dump, base: LoadedModels, wanted: Sequence[str], candidates: Sequence[str]
) -> dict[str, str]:
    """Return the base's speaker who sounds most like each wanted speaker of the dump."""
    candidates = candidates[:_MAX_CANDIDATES]
    nearest = dict.fromkeys(wanted, candidates[0])
    if len(candidates) == 1 or not wanted:
        return nearest
    pairs: dict[str, tuple[str, str]] = {}
    items: list[EvaluationItem] = []
    for name in wanted:
        clips = [clip for clip in dump.clips if clip.speaker == name][:_AUDITION_CLIPS]
        for item in _items(dump, clips):
            for candidate in candidates:
                items.append(replace(item, id=str(len(items)), speaker=candidate))
                pairs[items[-1].id] = name, candidate
    distortions = collections.defaultdict(list)
    try:
        for sentence in score_items(base, items).sentences:
            distortions[pairs[sentence.id]].append(sentence.distortion or 0.0)
    except TextError:
        return nearest
    # The worst comes first, so that each speaker ends with the best.
    return nearest | dict(sorted(distortions, key=lambda p: -statistics.fmean(distortions[p])))


def score(
    dump: Dump, voice: LoadedModels, speakers: Mapping[str, str] | None = None
) -> Scored | None:
    """Say the clips to compare, each by its speaker or the one that `speakers` gives for it.

    Returns:
        None if the voice can say none of them.
    """
    items = _items(dump, _compared(dump))
    if speakers is not None:
        items = [replace(item, speaker=speakers[item.speaker or ""]) for item in items]
    shown, kept = {item.id for item in items[:_PAGE_CLIPS]}, {}

    def keep(item: EvaluationItem, speech: Speech) -> None:
        if item.id in shown:
            kept[item.id] = speech.audio

    try:
        return Scored(score_items(voice, items, keep), kept)
    except TextError:
        return None


def write_samples(dump: Dump, voice: LoadedModels, speaker: str, folder: Path) -> None:
    """Have a voice say a few sentences that give away nothing of what was recorded."""
    texts: Sequence[str] = _ENGLISH_SAMPLES
    if not dump.info.text.is_english or dump.info.text.frontend == "phonemes":
        texts = [", ".join(_common_words(dump)) + "."]
    loaded = Voice(*voice.backends)
    for number, text in enumerate(texts, 1):
        try:
            loaded.synthesize(text, speaker=speaker).save(folder / f"{number:04}.wav")
        except TextError:
            continue


def write_page(path: Path, name: str, dump: Dump, before: Scored | None, after: Scored) -> None:
    """Write a page that plays each recording beside the base's speech and the new voice's."""
    rate, rows = dump.info.features.sample_rate, []
    for clip in _compared(dump)[:_PAGE_CLIPS]:
        sounds = {
            "Recording": dump.load(clip, "audio"),
            "Before": before.speech.get(clip.id) if before else None,
            "New voice": after.speech.get(clip.id),
        }
        players = "".join(
            f"<figure><figcaption>{title}</figcaption>{html_player(audio, rate)}</figure>"
            for title, audio in sounds.items()
            if audio is not None
        )
        rows.append(f'<section><p dir="auto">{html.escape(clip.text)}</p>{players}</section>')
    note = "The voice was not trained on these sentences."
    if not dump.split("valid"):
        note = "No recording was held out, so the voice was trained on these sentences."
    template = resources.files(__package__).joinpath("comparison.html").read_text("utf-8")
    page = string.Template(template).substitute(
        name=html.escape(name), note=note, rows="\n".join(rows)
    )
    write_text(path, page.encode("utf-8", "replace").decode())


def _common_words(dump: Dump) -> list[str]:
    """Return a few words that several clips have, or in a script without spaces, characters."""
    for pattern, least in ((r"(?<!\S)[^\s.,;:!?]{1,12}(?!\S)", 3), (r"\w", 1)):
        found = (word for clip in dump.clips for word in set(re.findall(pattern, clip.text)))
        ranked = collections.Counter(sorted(found)).most_common(8)
        if common := sorted(word for word, clips in ranked if clips >= least):
            return common
    return []


def _compared(dump: Dump) -> list[Clip]:
    return dump.split("valid") or list(dump.clips[:1])


def _items(dump: Dump, clips: Sequence[Clip]) -> list[EvaluationItem]:
    return dump_items(dump, clips, dump.info.features.sample_rate)
