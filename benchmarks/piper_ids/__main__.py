"""Compare the ids of the `piper` front end with those of piper-tts.

    python benchmarks/piper_ids PIPER_ENVIRONMENT VOICE.onnx.json [--sentences FOLDER]

The folder has a file of sentences for each espeak-ng language, such as `de.txt`. Those beside this
script are model-written. The voice supplies only its table of ids.

The two packages bring different versions of espeak-ng. A difference is put down to that if it goes
away when Piper is handed our version's phonemes for the clauses of the untouched sentence.
"""

import argparse
import json
import subprocess
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from tensorflow_tts.importers.piper_config import PiperConfig
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.text.espeak_library import speaking
from tensorflow_tts.text.frontends.piper import SPECIAL_NAMES
from tensorflow_tts.text.tokens import PAD

HERE = Path(__file__).parent
SIGNS = {token: sign for sign, token in SPECIAL_NAMES.items()} | {PAD: ""}


def ask_piper(environment: Path, config: Path, language: str, sentences: list[str]) -> list:
    """Return Piper's ids for each sentence, with its own espeak-ng and with ours."""
    with speaking(language) as espeak:
        jobs = [
            (text, [ipa.replace("_", "") for ipa, _ in espeak.clauses(text)]) for text in sentences
        ]
    command = [environment / "bin/python", HERE / "side_piper.py", config, language]
    done = subprocess.run(
        command, input=json.dumps(jobs).encode(), stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


def compare(environment: Path, config: Path, file: Path) -> None:
    voice = PiperConfig.read(config)
    voice = replace(voice, text=replace(voice.text, language=file.stem), speaker_count=None)
    vocabulary = voice.vocabulary(max(voice.symbol_ids.values()) + 1, len(voice.speaker_ids))
    chunker, sentences = TextChunker.of(vocabulary), file.read_text("utf-8").splitlines()

    def spell(utterances: list[list[int]]) -> str:
        symbols = (vocabulary.symbols[row] for ids in utterances for row in ids)
        return "".join(SIGNS.get(symbol, symbol) for symbol in symbols)

    equal, changes, others = 0, Counter(), []
    answers = ask_piper(environment, config, file.stem, sentences)
    for text, (theirs, with_our_espeak) in zip(sentences, answers, strict=True):
        ours = [utterance.ids for utterance in chunker.utterances(text)]
        new, old = spell(theirs), spell(ours)
        if ours == theirs:
            equal += 1
        elif ours == with_our_espeak:
            edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            changes.update({(old[a:b], new[c:d]) for kind, a, b, c, d in edits if kind != "equal"})
        else:
            others.append(f"  {text}\n    ours  {old}\n    Piper {new}")
    version = len(sentences) - equal - len(others)
    print(f"{file.stem}: {equal} equal, {version} differ by version, {len(others)} otherwise")
    for (old, new), count in changes.most_common():
        print(f"  our {old!r} is Piper's {new!r} in {count}")
    print(*others, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("piper", type=Path, help="an environment that has piper-tts")
    parser.add_argument("config", type=Path, help="the .onnx.json file of any espeak voice")
    parser.add_argument("--sentences", type=Path, default=HERE)
    args = parser.parse_args()
    for file in sorted(args.sentences.glob("*.txt")):
        compare(args.piper, args.config, file)


if __name__ == "__main__":
    main()
