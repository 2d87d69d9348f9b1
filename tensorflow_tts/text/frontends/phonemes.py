"""Text that is already phonemes, with spaces between them."""

import re
from collections.abc import Iterator

from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.marks import GIVEN, PAUSES
from tensorflow_tts.text.tokens import SPACE, SPECIALS, TokenWriter

_WORD_BREAKS = frozenset(("|", "#", "/", "_", SPACE))
# A colon, `?` and `!` are sounds or length marks in SAMPA, so they pause only when alone.
_ATTACHED = ",.;，。"


class PhonemesFrontend(Frontend):
    """Takes every item between spaces as a token, in the case in which it is written."""

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        phonemes: list[str] = []

        def end_word() -> None:
            writer.word(" ".join(phonemes), phonemes)
            phonemes.clear()

        for item in re.findall(rf"{GIVEN}|[^\s{GIVEN}]+", text):
            sound = item.rstrip(_ATTACHED)
            if item == GIVEN:
                end_word()
                writer.word(*next(given))
            elif item in _WORD_BREAKS:
                end_word()
            elif item not in SPECIALS:
                if all(char in PAUSES for char in sound) or sound in SPECIALS:
                    sound = ""
                else:
                    phonemes.append(sound)
                for mark in filter(PAUSES.__contains__, item[len(sound) :]):
                    end_word()
                    writer.pause(PAUSES[mark])
        end_word()
