"""How text becomes tokens. Stored with every dump and acoustic model."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class TextSettings:
    """The choice of front end.

    Attributes:
        frontend: `auto` stands for `english` or `espeak` by language, and is never stored.
        language: A language code, such as `en` or `de`.
        lexicon: The user's pronunciations: a word, and its tokens separated by spaces.
    """

    frontend: Literal["auto", "english", "characters", "espeak", "phonemes"] = "auto"
    language: str = "en"
    lexicon: dict[str, str] = field(default_factory=dict)
