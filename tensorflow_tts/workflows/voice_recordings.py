"""The first stage of `make_voice` for someone who has long recordings, and no corpus."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tensorflow_tts.corpus.folders import AUDIO_EXTENSIONS
from tensorflow_tts.corpus.naming import safe_name
from tensorflow_tts.corpus.segmenting.pipeline import Segmenter
from tensorflow_tts.corpus.segmenting.sources import find_sources, texts_beside
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.store.voice import VoiceFolder

_log = logging.getLogger(__name__)


def as_corpora(
    inputs: Sequence[Path], folder: VoiceFolder, settings: PrepareSettings, *, has_language: bool
) -> list[Path]:
    """Return the inputs, with all recordings among them cut into one corpus of one speaker.

    Args:
        inputs: Corpora, and audio or video files.
        folder: The voice, among whose working files the new corpus goes.
        settings: They give the language, and the encoding of a text.
        has_language: Whether the user named the language, so that English is no mere default.
    """
    recordings = [p for p in inputs if p.suffix.lower() in AUDIO_EXTENSIONS and not p.is_dir()]
    if not recordings:
        return list(inputs)
    language = settings.text.language if has_language or not settings.text.is_english else None
    sources = find_sources(recordings, None, language, settings.corpus.encoding)
    if len(recordings) > 1:
        _log.info("The %d recordings are taken to be of one speaker.", len(recordings))
    folder.write_note()
    corpus = folder.work / "clips" / safe_name(recordings[0].stem)
    _log.info("%s", Segmenter(sources, corpus, for_training=True).run())
    # `memo.*` in a shell also names the text, which is no corpus.
    used = {*recordings, *(text for path in recordings for text in texts_beside(path))}
    return [corpus, *(path for path in inputs if path not in used)]
