"""`tensorflow-tts say`: speak text with a voice."""

import argparse
import functools
import sys
from collections.abc import Iterable
from pathlib import Path

from tensorflow_tts.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("text", nargs="?", metavar="TEXT", help="what to say (default: standard input)")
    add("--file", type=Path, metavar="F", help="a text, Markdown, HTML, EPUB or SSML file")
    add(
        "--input-format",
        metavar="F",
        help="text, markdown, html, epub or ssml (default: by the file's extension)",
    )
    add("--encoding", metavar="E", help="the text encoding, such as cp1251 (default: detect)")
    add(
        "-o",
        "--out",
        metavar="OUT",
        help="a .wav, .flac, .ogg, .opus, .mp3 or .m4b file, or - for raw samples",
    )
    add("--out-dir", type=Path, metavar="DIR", help="a folder for one numbered WAV per line")
    add("--chapters", type=Path, metavar="DIR", help="a folder for one file per chapter; resumes")
    add("--chapter-format", default="wav", metavar="F", help="such as mp3 or opus (default: wav)")
    add("--sample-rate", type=int, metavar="HZ", help="the audio's rate (default: the voice's)")
    add("--loudness", type=float, metavar="LUFS", help="the loudness to reach, such as -19")
    add(
        "--voice",
        type=Path,
        metavar="V",
        help="a voice, run, model or export; or piper:NAME or kokoro (default: bundled)",
    )
    add("--vocoder", metavar="V", help="a vocoder's run, model or export, or griffin-lim")
    add("--speaker", metavar="S", help="a name (default: the first), or an embedding's .npy file")
    add("--speed", type=float, default=1.0, metavar="X", help="the rate; 2 is twice as fast")
    add("--pitch", type=float, default=0.0, metavar="SEMITONES", help="raise or lower the pitch")
    add(
        "--control",
        action="append",
        default=[],
        metavar="NAME=X",
        help="a model-specific control, such as temperature=0.5 (repeatable)",
    )
    add("--style", type=Path, metavar="WAV", help="a recording whose speaking style to imitate")
    add("--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)")
    add("--lexicon", type=Path, metavar="F", help="a file of your own pronunciations")
    add("--strict", action="store_true", help="treat warnings about the text as errors")
    add("--timings", type=Path, metavar="F", help="write word and phoneme times as JSON")
    add("--subtitles", type=Path, metavar="F", help="write subtitles to a .srt or .vtt file")
    add("--show-tokens", action="store_true", help="print the model's input phonemes or letters")


def run(args: argparse.Namespace) -> None:
    """Speak, and say what was written."""
    from tensorflow_tts.core.yaml_files import parse_assignments
    from tensorflow_tts.synthesis import say

    piped = args.out == "-"
    if piped and sys.stdout.isatty():
        raise InputError("-o - writes raw samples. Pipe them to a player, or give a file's name.")
    report = functools.partial(print, file=sys.stderr if piped else sys.stdout)
    from_stdin = args.text == "-" or (args.text is None and args.file is None)
    # With --strict, any fault must be found before the first audio.
    is_live = piped and not args.strict
    said = say(
        _read_stdin(args.encoding, is_live) if from_stdin else args.text,
        file=args.file,
        input_format=args.input_format,
        encoding=args.encoding,
        out=args.out,
        out_dir=args.out_dir,
        chapters=args.chapters,
        chapter_format=args.chapter_format,
        sample_rate=args.sample_rate,
        loudness=args.loudness,
        subtitles=args.subtitles,
        voice=args.voice,
        vocoder=args.vocoder,
        speaker=args.speaker,
        speed=args.speed,
        pitch=args.pitch,
        controls=parse_assignments(args.control, "--control", "temperature=0.5"),
        style=args.style,
        seed=args.seed,
        lexicon=args.lexicon,
        strict=args.strict,
        timings=args.timings,
        show_tokens=report if args.show_tokens else None,
    )
    if said.files:
        count, folder = len(said.files), args.out_dir or args.chapters
        place = f"{count} file{'s' * (count > 1)} in {folder}" if folder else args.out
        report(f"Wrote {place}: {said.seconds:.1f} seconds at {said.sample_rate} Hz.")


def _read_stdin(encoding: str | None, is_live: bool) -> str | Iterable[str]:
    from tensorflow_tts.text.documents.pipes import read_fragments, read_whole

    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Give the text as an argument, with --file, or through a pipe.")
    return (read_fragments if is_live else read_whole)(sys.stdin.buffer, encoding)
