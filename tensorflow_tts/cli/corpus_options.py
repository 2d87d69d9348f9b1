"""The options of every command that reads a corpus."""

import argparse
from pathlib import Path
from typing import Any

_SETTINGS = {
    "language": "text.language",
    "layout": "corpus.layout",
    "encoding": "corpus.encoding",
    "columns": "corpus.columns",
    "speaker": "corpus.speaker",
    "limit": "corpus.limit",
}


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `corpus_overrides` reads, and `--config` and `--like`."""
    add = parser.add_argument_group("corpus options").add_argument
    add("--config", type=Path, metavar="YAML", help="a YAML file of preprocessing settings")
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change one setting, such as corpus.max_seconds=20 (repeatable)",
    )
    add("--like", type=Path, metavar="MODEL", help="match a model that you will fine-tune")
    add("--language", metavar="L", help="the language of the transcripts, such as de (default: en)")
    add("--lexicon", type=Path, metavar="F", help="a file of your own pronunciations")
    add("--layout", metavar="L", help="how the files are arranged, such as vctk (default: detect)")
    add("--encoding", metavar="E", help="the text encoding, such as cp1251 (default: detect)")
    add("--columns", metavar="C", help="column roles, such as id,speaker,text (default: detect)")
    add("--speaker", metavar="S", help="use only this speaker, or name a corpus's only speaker")
    add("--limit", type=int, metavar="N", help="read only N rows of each corpus")


def corpus_overrides(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options as dotted settings. A named option wins over `--set`."""
    from tensorflow_tts.core.yaml_files import parse_assignments

    overrides = parse_assignments(args.set, example="corpus.max_seconds=20")
    for option, key in _SETTINGS.items():
        if (value := getattr(args, option)) is not None:
            overrides[key] = value
    if args.lexicon is not None:
        from tensorflow_tts.text.lexicon import read_lexicon

        overrides["text.lexicon"] = read_lexicon(args.lexicon, overrides.get("corpus.encoding"))
    return overrides
