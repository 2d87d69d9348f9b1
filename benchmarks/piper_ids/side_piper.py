"""Runs in Piper's environment, and prints its ids for the sentences on standard input."""

import json
import sys
from pathlib import Path
from unittest import mock

from piper import PiperConfig, PiperVoice, espeakbridge


def ids(voice: PiperVoice, text: str) -> list[list[int]]:
    return [voice.phonemes_to_ids(sentence) for sentence in voice.phonemize(text) if sentence]


def main() -> None:
    config = PiperConfig.from_dict(json.loads(Path(sys.argv[1]).read_bytes()))
    config.espeak_voice = sys.argv[2]
    voice, answers = PiperVoice(session=None, config=config), []
    for text, other_phonemes in json.load(sys.stdin):
        own, swapped = ids(voice, text), None
        clauses = espeakbridge.get_phonemes(text)
        if len(clauses) == len(other_phonemes):
            clauses = [(ipa, *old[1:]) for ipa, old in zip(other_phonemes, clauses, strict=True)]
            with mock.patch.object(espeakbridge, "get_phonemes", return_value=clauses):
                swapped = ids(voice, text)
        answers.append((own, swapped))
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
