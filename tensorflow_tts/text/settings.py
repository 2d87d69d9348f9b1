"""How text becomes tokens. Stored with every dump and acoustic model."""

from dataclasses import dataclass, field, replace

from tensorflow_tts.core.errors import SettingsError, suggest
from tensorflow_tts.text.registry import FRONTENDS


@dataclass(frozen=True)
class TextSettings:
    """The choice of front end.

    Attributes:
        frontend: `auto` stands for `english` or `espeak` by language, and is never stored.
            `legacy-<dataset>` gives the symbols that TensorFlowTTS 1.8 gave.
        language: A language code, such as `en` or `de`.
        lexicon: The user's pronunciations: a word, and its tokens separated by spaces.
        symbol_map: For the `piper` front ends: code points, and the tokens that replace them,
            separated by spaces. An imported voice brings its own.
    """

    frontend: str = "auto"
    language: str = "en"
    lexicon: dict[str, str] = field(default_factory=dict)
    symbol_map: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.frontend not in (known := ["auto", *FRONTENDS]):
            advice = suggest(self.frontend, known)
            raise SettingsError(f"frontend cannot be {self.frontend!r:.60}. {advice}")

    @property
    def language_code(self) -> str:
        """The language in lower case, with a hyphen before its region."""
        return self.language.strip().lower().replace("_", "-")

    @property
    def base_language(self) -> str:
        """The language in lower case, without its region."""
        return self.language_code.partition("-")[0]

    @property
    def is_american(self) -> bool:
        """Whether the language is the English of CMUdict."""
        return self.language_code in ("en", "en-us")

    @property
    def is_english(self) -> bool:
        """Whether the language is any kind of English."""
        return self.base_language == "en"

    def resolved(self) -> "TextSettings":
        """Return these settings with `auto` replaced by the front end that it stands for."""
        if self.frontend != "auto":
            return self
        # CMUdict is American, so other kinds of English are better served by espeak-ng.
        return replace(self, frontend="english" if self.is_american else "espeak")
