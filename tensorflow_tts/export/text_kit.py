"""What an app without Python needs to turn words into ids: a lexicon, the rule and examples."""

import logging
from pathlib import Path

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import write_bytes, write_text
from tensorflow_tts.store.export import Example, Rules, WordRule
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.chunking import MAX_TOKENS, TextChunker
from tensorflow_tts.text.documents.segments import PARAGRAPH_PAUSE, SENTENCE_PAUSE
from tensorflow_tts.text.english.dictionary import look_up, package_file
from tensorflow_tts.text.frontends import frontend_class, make_frontend
from tensorflow_tts.text.marks import PAUSES
from tensorflow_tts.text.tokens import END, PUNCTUATION, SPACE, START, is_pause

LEXICON, LICENSE = "lexicon.tsv", "lexicon-LICENSE.txt"
_WORD_RULES: dict[str, WordRule] = {"english": "lexicon", "characters": "letters"}
_SENTENCES = ("Hello, world.", "Is this the right way?", "Yes; it's just over there!", "Thank you")

_log = logging.getLogger(__name__)


def write_text_kit(
    vocabulary: Vocabulary, folder: Path
) -> tuple[Rules | None, tuple[Example, ...]]:
    """Write the lexicon and its licence, and return the rest for `voice.json`."""
    frontend = vocabulary.text.resolved().frontend
    entries: dict[str, str] = {}
    try:
        entries = lexicon_entries(vocabulary)
        examples = _examples(vocabulary)
    except InputError as error:
        # Such as a missing espeak-ng. The graphs are of use without it.
        _log.warning(f"The export has no text-to-id examples: {error}")
        examples = ()
    if frontend.startswith("legacy-") or frontend_class(vocabulary.text).writes_padding:
        # Piper, Kokoro and the old datasets lay out their symbols as these rules cannot.
        return None, examples
    if entries:
        write_text(folder / LEXICON, "".join(f"{w}\t{entries[w]}\n" for w in sorted(entries)))
    if frontend == "english":
        write_cmudict_license(folder)
    marks = tuple(mark for mark in PUNCTUATION if mark in vocabulary.symbols)
    rules = Rules(
        words=_WORD_RULES.get(frontend, "external"),
        lexicon=LEXICON if entries else None,
        lexicon_license=LICENSE if frontend == "english" else None,
        start=START,
        end=END,
        space=SPACE,
        punctuation={char: mark for char, mark in PAUSES.items() if mark in marks},
        punctuation_order=marks,
        sentence_pause=SENTENCE_PAUSE,
        paragraph_pause=PARAGRAPH_PAUSE,
        max_tokens=MAX_TOKENS,
    )
    return rules, examples


def lexicon_entries(vocabulary: Vocabulary) -> dict[str, str]:
    """Return each word's symbols: CMUdict's for English, with the voice's own laid over them."""
    is_english = vocabulary.text.resolved().frontend == "english"
    return (_cmudict() if is_english else {}) | _own_entries(vocabulary)


def write_cmudict_license(folder: Path) -> None:
    """Write the licence that must go with those entries."""
    write_bytes(folder / LICENSE, package_file("cmudict", "data/LICENSE").read_bytes())


def _cmudict() -> dict[str, str]:
    lines = package_file("cmudict", "data/cmudict.dict").read_text("utf-8").splitlines()
    # `word(2)` is a second pronunciation.
    words = (word for line in lines if "(" not in (word := line.partition(" ")[0]))
    return {word: " ".join(phones) for word in words if (phones := look_up(word))}


def _own_entries(vocabulary: Vocabulary) -> dict[str, str]:
    """Return the voice's own lexicon in lower case, spelled in the symbols of its table."""
    frontend, own = make_frontend(vocabulary.text), vocabulary.text.lexicon
    entries = {}
    for word in sorted(own, key=str.islower):
        tokens = frontend.pronounce(f"{{{own[word]}}}").tokens
        entries[" ".join(word.lower().split())] = " ".join(t for t in tokens if not is_pause(t))
    return entries


def _examples(vocabulary: Vocabulary) -> tuple[Example, ...]:
    """Return the sentences that the voice can say in full, of some that suit any front end."""
    texts, frontend = list(_SENTENCES), vocabulary.text.resolved().frontend
    sounds = [symbol for symbol in vocabulary.symbols if not is_pause(symbol)]
    if frontend in ("characters", "piper-text"):
        letters = "".join(symbol for symbol in sounds if symbol.isalpha())
        texts.append(f"{letters[:4]} {letters[-3:]}, {letters[1:3]}.")
    elif frontend == "phonemes":
        texts = [f"{{{' '.join(sounds[:4])}}} {{{' '.join(sounds[-3:])}}}."]
    elif frontend in ("espeak", "piper"):
        texts.append("1, 2, 3.")
    chunker = TextChunker.of(vocabulary).for_request(None, True, speaker=vocabulary.speakers[0])
    examples = []
    for text in texts:
        try:
            examples += [Example(text, tuple(each.ids)) for each in chunker.utterances(text)]
        except InputError:
            continue
    return tuple(examples)
