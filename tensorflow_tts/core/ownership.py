"""Telling the files that we wrote from those of the user."""

import re
from pathlib import Path

# The comment in all audio that we synthesise. An MP3 tag has room for 28 characters.
AUDIO_TAG = "Synthesised: tensorflow-tts"
# SRT has no comments, so ours is known by the blank lines at its end, which every reader skips.
SRT_ENDING = "\n" * 5

_AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".opus", ".m4b")
# How our word timings, WebVTT, chapter lists, corpus reports, scores, voice lists and pages begin.
_OUR_TEXT = re.compile(
    rb'\{"words": \[\r?\n(\{"file": |\{"text": |\]\})'
    rb'|\{\s*("kept": \[|"size": \d+,\s*"real_time_factor"|"kind": "voice list")'
    rb'|WEBVTT\n\nNOTE Synthesised: tensorflow-tts\n|\{\s*"kind": "chapters"'
    rb'|<!DOCTYPE html>.*(<title>Corpus report<|name="generator" content="tensorflow-tts")',
    re.DOTALL,
)


def is_our_audio(path: Path) -> bool:
    """Tell audio that we synthesised from any other file."""
    return _audio_comment(path) == AUDIO_TAG


def is_replaceable(path: Path, is_named: bool) -> bool:
    """Whether an existing file is ours, or is a placeholder that the user named."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        head = file.read(1000)
        file.seek(max(0, path.stat().st_size - len(SRT_ENDING)))
        if suffix == ".srt" and file.read() == SRT_ENDING.encode():
            return True
    if not head or _OUR_TEXT.match(head):
        return True
    if suffix in _AUDIO_SUFFIXES:
        comment = _audio_comment(path)
        return comment == AUDIO_TAG or (is_named and comment is None and len(head) < 1000)
    return is_named and suffix in (".json", ".html") and not re.search(rb'["<]|\[\s*-?\d', head)


def _audio_comment(path: Path) -> str | None:
    """Return an audio file's comment, or None if it is not audio."""
    if path.suffix.lower() == ".m4b":
        return _m4b_comment(path)
    import soundfile

    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as audio:
            return str(audio.comment)
    except soundfile.LibsndfileError:
        return None


def _m4b_comment(path: Path) -> str | None:
    import av

    try:
        with path.open("rb") as file, av.open(file, "r", "mp4") as book:
            return book.metadata.get("comment", "")
    except UnicodeDecodeError:
        # Before version 19, PyAV refuses a tag that is not UTF-8. We write none.
        return ""
    except (av.FFmpegError, OSError):
        return None
