"""How the ids that Piper makes of a text become those that a voice was trained on.

Piper gives each code point of espeak-ng's IPA, or of the text itself, an id, and puts a pad after
it. A voice that was not trained on that gets rules, which run inside its graph.
"""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from tensorflow_tts.export.espeak_to_arpabet import arpabet_rules
from tensorflow_tts.export.rules import RewriteRule
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.text.espeak_library import speaking
from tensorflow_tts.text.frontends.piper import SPECIAL_NAMES
from tensorflow_tts.text.marks import PAUSES
from tensorflow_tts.text.tokens import END, PAD, PUNCTUATION, SPACE, START, is_pause

FRONTENDS = ("english", "espeak", "characters", "piper", "piper-text")

# What only refines a sound, and is left out without Piper's warning if the voice lacks it.
_REFINEMENTS = "ˈˌːˑʲʰʷˤ˞-'\"\u0329\u032a\u032f\u0303\u0327"
_SILENT_MARKS = '"“”„‟«»‘*¿¡'
_WORD_BREAKS = "-‐‑/\t\n\r\xa0"
_APOSTROPHES = "'’ʼ"


@dataclass(frozen=True)
class PiperText:
    """What Piper is told of a voice's text, and what the graph then does.

    Attributes:
        espeak_voice: None if Piper is to pass the text's own code points.
        id_map: Piper's `phoneme_id_map`.
        number: The id of each symbol: first the voice's own, and then those that only rules read.
        passes: Rules to apply in turn, between `START` and `END`, and without the pads. If there
            are none, the voice takes Piper's ids as they are.
    """

    espeak_voice: str | None
    id_map: dict[str, list[int]]
    number: dict[str, int]
    passes: tuple[list[RewriteRule], ...] = ()

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "PiperText":
        """Describe a voice whose front end is one of `FRONTENDS`."""
        text, symbols = vocabulary.text.resolved(), vocabulary.symbols
        if text.frontend in ("piper", "piper-text"):
            number = {symbol: index for index, symbol in enumerate(symbols)}
            voice = text.language if text.frontend == "piper" else None
            return cls(voice, _own_id_map(number, text.symbol_map), number)
        sounds = [symbol for symbol in symbols if not is_pause(symbol)]
        if text.frontend == "english":
            return cls._with_rules("en-us", symbols, arpabet_rules() + _dropping(_REFINEMENTS))
        if text.frontend == "characters":
            return cls._with_rules(None, symbols, _letter_rules(sounds, text.language_code))
        with speaking(text.language) as espeak:
            voice = espeak.voice
        rules = [RewriteRule(unicodedata.normalize("NFD", sound), [sound]) for sound in sounds]
        return cls._with_rules(voice, symbols, rules + _dropping(_REFINEMENTS))

    @classmethod
    def _with_rules(
        cls, voice: str | None, symbols: tuple[str, ...], rules: list[RewriteRule]
    ) -> "PiperText":
        rules += [
            RewriteRule(char, [mark if mark in symbols else SPACE]) for char, mark in PAUSES.items()
        ]
        chars = dict.fromkeys(char for rule in rules for char in rule.match)
        # A voice may lack a sound, and a code point may be only a part of longer symbols.
        rules = [rule._replace(output=[s for s in rule.output if s in symbols]) for rule in rules]
        number = {symbol: index for index, symbol in enumerate(dict.fromkeys((*symbols, *chars)))}
        names = {char: char for char in chars} | SPECIAL_NAMES
        id_map = {char: [number[name]] for char, name in names.items()}
        tidying = _pause_rules([mark for mark in (SPACE, *PUNCTUATION) if mark in symbols])
        # The second round joins pauses that the first has brought together.
        passes = rules + _dropping(char for char in chars if char not in symbols), tidying, tidying
        return cls(voice, id_map, number, passes)

    @property
    def clusters(self) -> list[list[str]]:
        """Piper's `vowel_clusters`: the symbols that have several code points."""
        return [list(symbol) for symbol in self.id_map if len(symbol) > 1]


def _own_id_map(number: dict[str, int], symbol_map: dict[str, str]) -> dict[str, list[int]]:
    """Return the map of a voice that was imported from Piper, with its replacements built in."""
    names = {name: char for char, name in SPECIAL_NAMES.items()}
    id_map = {
        names.get(symbol, symbol): [index]
        for symbol, index in number.items()
        if symbol in names or len(symbol) == 1
    }
    for source, tokens in symbol_map.items():
        # Piper adds the last pad itself.
        ids = [number[each] for token in tokens.split() if token in number for each in (token, PAD)]
        id_map[source] = ids[:-1]
    return {symbol: ids for symbol, ids in id_map.items() if symbol and ids}


def _letter_rules(letters: list[str], language: str) -> list[RewriteRule]:
    """Piper decomposes letters, sherpa-onnx does not, and neither has all in lower case."""
    is_turkic = language.partition("-")[0] in ("tr", "az")
    rules = (
        [RewriteRule("I", ["ı"]), RewriteRule("I\u0307", ["i"]), RewriteRule("İ", ["i"])]
        if is_turkic
        else []
    )
    for letter in letters:
        if letter != "'":
            cases = [letter, *([letter.upper()] if len(letter.upper()) == 1 else [])]
            forms = [form for each in cases for form in (each, unicodedata.normalize("NFD", each))]
            rules += [RewriteRule(form, [letter]) for form in dict.fromkeys(forms)]
    inside = {char for rule in rules for char in rule.match}
    rules += [RewriteRule(char, ["'"], inside, inside) for char in _APOSTROPHES]
    rules += [RewriteRule(char, [SPACE]) for char in _WORD_BREAKS]
    return rules + _dropping(_APOSTROPHES + _SILENT_MARKS)


def _pause_rules(pauses: list[str]) -> list[RewriteRule]:
    """Keep the strongest of several pauses, none before the first word, and no space at the end."""
    rules = [RewriteRule([SPACE], [], after=[END])]
    for rank, pause in enumerate(pauses):
        rules.append(RewriteRule([pause], [], before=[START, *pauses[rank:]]))
        if stronger := pauses[rank + 1 :]:
            rules.append(RewriteRule([pause], [], after=stronger))
    return rules


def _dropping(chars: Iterable[str]) -> list[RewriteRule]:
    return [RewriteRule(char, []) for char in chars]
