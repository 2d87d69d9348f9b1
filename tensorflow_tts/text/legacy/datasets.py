"""The old project's eight datasets, each with its language and its table of symbols."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

from tensorflow_tts.text.english.arpabet import PHONES
from tensorflow_tts.text.tables import word_list
from tensorflow_tts.text.tokens import END, PAD, SPACE

EOS = "eos"
NO_INITIAL = "^"
PINYIN_INITIALS = word_list("b c ch d f g h j k l m n p q r s sh t x z zh")
PINYIN_FINALS = word_list(
    "a ai an ang ao e ei en eng er i ia ian iang iao ie ii iii in ing iong iou o ong ou "
    "u ua uai uan uang uei uen ueng uo v van ve vn"
)

_MARKS = "!'(),.:;?"
_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_JAMO = [*range(0x1100, 0x1113), *range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]
_ARPABET = [f"@{phone}" for phone in sorted({*PHONES, *(phone.rstrip("012") for phone in PHONES)})]
_G2P = ["<pad>", "<unk>", "<s>", "</s>", *sorted([*PHONES, "UW"]), "SIL", "END"]
_PINYIN = [
    *word_list("sil #0 #1 #2 #3"),
    NO_INITIAL,
    *PINYIN_INITIALS,
    *(final + tone for final in PINYIN_FINALS for tone in "12345"),
]
_JAPANESE = word_list(
    "sil N a b by ch cl d dy e f g gy h hy i j k ky m my n ny o p pau py r ry s sh t ts u v w y z"
)


@dataclass(frozen=True)
class Dataset:
    """An old dataset. `symbols` has the old names, in the order of their ids."""

    name: str
    processor: str
    language: str
    symbols: tuple[str, ...]

    @property
    def frontend(self) -> str:
        """The value of `text.frontend` that reads text as the old processor did."""
        return f"legacy-{self.name}"


def _table(*parts: Sequence[str]) -> tuple[str, ...]:
    return ("pad", *(symbol for part in parts for symbol in part), EOS)


DATASETS = {
    name: Dataset(name, f"{title}Processor", language, symbols)
    for name, title, language, symbols in [
        ("ljspeech", "LJSpeech", "en", _table("-", _MARKS, " ", _LETTERS, _ARPABET)),
        ("ljspeechu", "LJSpeechUltimate", "en", _table("-", _MARKS, _ARPABET)),
        ("libritts", "LibriTTS", "en", (*(f"@{phone}" for phone in _G2P), *_MARKS, " ")),
        ("kss", "KSS", "ko", _table("-!'(),-.:;? ", list(map(chr, _JAMO)))),
        ("baker", "Baker", "cmn", _table(_PINYIN)),
        ("thorsten", "Thorsten", "de", _table("-!'(),.? ", _LETTERS)),
        ("synpaflex", "Synpaflex", "fr", _table("!/'(),-.:;? ", _LETTERS, "éèàùâêîôûçäëïöüÿœæ")),
        ("jsut", "JSUT", "ja", _table(_JAPANESE)),
    ]
}


def as_token(symbol: str) -> str:
    """Return our name for an old symbol."""
    return {" ": SPACE, EOS: END}.get(symbol, symbol)


def as_table(symbols: Sequence[str]) -> tuple[str, ...]:
    """Return an old table under our names, with every id in its place."""
    # A symbol that is listed twice always had the later id.
    last = {symbol: index for index, symbol in enumerate(symbols)}
    names = [as_token(s) if last[s] == i else f"<unused {i}>" for i, s in enumerate(symbols)]
    return (PAD, *names[1:])
