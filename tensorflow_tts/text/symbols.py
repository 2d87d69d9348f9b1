"""The table that numbers a model's tokens."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from tensorflow_tts.core.errors import TextError, listing
from tensorflow_tts.text.tokens import PAD, PUNCTUATION, SPECIALS

if TYPE_CHECKING:
    from tensorflow_tts.text.frontends import Frontend


class SymbolTable:
    """Symbols in the order of their ids. `PAD` is always id 0."""

    def __init__(self, symbols: Iterable[str]) -> None:
        given = tuple(map(str, symbols))
        self.symbols = given if PAD in given else (PAD, *given)
        self._ids = {symbol: index for index, symbol in enumerate(self.symbols)}
        if self.symbols[0] != PAD or len(self._ids) != len(self.symbols):
            repeated = [symbol for symbol, count in Counter(given).items() if count > 1]
            fault = f"repeats {describe(repeated)}" if repeated else f"does not begin with {PAD}"
            raise TextError(f"The symbol table {fault}. Restore the list that was first saved.")

    @classmethod
    def build(cls, frontend: "Frontend", tokens_seen: Iterable[str]) -> "SymbolTable":
        """Return the front end's fixed inventory, if any, followed by the other tokens seen."""
        common = frontend.symbols or SPECIALS + PUNCTUATION
        return cls((*common, *sorted(set(tokens_seen).difference(common))))

    def missing(self, tokens: Iterable[str]) -> list[str]:
        """Return the tokens that the table lacks, once each, in order of appearance."""
        return [token for token in dict.fromkeys(tokens) if token not in self._ids]

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """Return the id of each token."""
        tokens = tuple(tokens)
        if missing := self.missing(tokens):
            raise TextError(
                f"The symbol table has no {describe(missing)}. "
                "Respell the text, or give the word's tokens in braces or in a lexicon."
            )
        return [self._ids[token] for token in tokens]

    def __contains__(self, token: object) -> bool:
        return token in self._ids

    def __len__(self) -> int:
        return len(self.symbols)


def number_symbols(ids: Mapping[str, int], rows: int) -> tuple[str, ...]:
    """Return the table of another project's model, in which some rows may have no symbol."""
    names = {row: symbol for symbol, row in ids.items()}
    return tuple(names.get(row, f"<unused {row}>") for row in range(rows))


def describe(tokens: Iterable[str]) -> str:
    """List tokens for a message, with code points for characters that are easily mistaken."""
    return listing(
        [
            f"{token!r} (U+{ord(token):04X})"
            if len(token) == 1 and not token.isascii()
            else repr(token)
            for token in tokens
        ],
        10,
    )
