"""Warning of the faults in a request's text, or refusing it for them."""

import logging
from collections.abc import Hashable, Sequence

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.synthesis.suggestions import voice_for
from tensorflow_tts.text.frontends import Frontend
from tensorflow_tts.text.symbols import describe

_MAX_WARNINGS = 10

_log = logging.getLogger(__name__)


class TextFaults:
    """Gives each fault one warning with its line. If `strict`, it is refused instead."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self._reported: set[Hashable] = set()
        self._warnings = 0

    def report(self, where: str, fault: str, outcome: str, kinds: Sequence[Hashable] = ()) -> None:
        """Report a fault, unless it or all of its `kinds` have been reported before."""
        if self.strict:
            raise TextError(f"{where}: {fault} Without --strict this is only a warning.")
        if self._warnings > _MAX_WARNINGS or self._reported.issuperset(kinds or [fault]):
            return
        self._reported.update(kinds or [fault])
        self._warnings += 1
        if self._warnings > _MAX_WARNINGS:
            _log.warning("The text has more faults, which are not shown.")
        else:
            _log.warning(f"{where}: {fault} {outcome}")

    def check(self, where: str, sentence: str, unknown: list[str], frontend: Frontend) -> None:
        """Report a sentence that is in another language or has unknown characters."""
        if language := frontend.other_language(sentence):
            fault = (
                f"{quote(sentence)} seems to be in {language.name}, but this voice's language is "
                f"{frontend.settings.language!r}. Use {voice_for(language)}."
            )
            self.report(where, fault, "This one will mispronounce it.", [language])
        if new := [item for item in unknown if item not in self._reported]:
            fault = (
                f"this voice cannot say {describe(new)} in {quote(sentence)}. "
                "Respell the text, or give pronunciations with --lexicon."
            )
            self.report(where, fault, "Until then that is left out.", new)


def quote(text: str) -> str:
    """Return the start of a text, for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
