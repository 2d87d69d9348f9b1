"""Homograph disambiguation: choosing a word's pronunciation from the words around it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.english.words import Phones, add_s
from tensorflow_tts.text.tables import word_set

_DETERMINERS = word_set(
    "a an the my your his her its our their every each no another any some whose"
)
_PREPOSITIONS = word_set(
    "of in on at by for from with without into under over about against through"
)
_AUXILIARIES = word_set(
    "to will would shall should can could may might must do does did don't doesn't didn't won't "
    "wouldn't shouldn't can't cannot couldn't mustn't please let's i'll you'll he'll she'll we'll "
    "they'll"
)
_SUBJECTS = word_set("i you we they he she it who people")
_OBJECTS = word_set("me him us them it you this these those myself yourself himself herself")
_BE = word_set(
    "am is are was were be been being isn't aren't wasn't weren't it's i'm we're they're"
)
_HAVE = word_set("have has had having haven't hasn't hadn't i've you've we've they've he's she's")
_ADVERBS = word_set(
    "not never always often also just already ever still really only usually sometimes now then "
    "all both even first once"
)
_ADJECTIVES = word_set("new old good bad big small great world best first last early large high")
_PAST = word_set("yesterday ago last was were had did said earlier once already when")

# The noun or adjective has the stress on its first syllable, and the verb has it later. Without
# other evidence, the first group is read as a noun and the second as a verb.
_STRESS_NOUNS = word_set(
    "addict ally attribute combat compound conduct conflict console contest "
    "contract contrast convict decrease defect desert digest discharge escort export extract "
    "impact import incline increase insult object perfect permit present progress project "
    "protest rebel record refund subject survey suspect transfer transport upgrade"
)
_STRESS_VERBS = word_set("combine compress construct convert insert produce recall refuse reject")
# The verb ends in a full "ate".
_ATE = word_set(
    "advocate alternate appropriate approximate associate delegate deliberate duplicate elaborate "
    "estimate graduate intimate moderate separate"
)
# The verb ends in "z".
_VOICED = word_set("abuse excuse house misuse use")
_REGULAR = _STRESS_NOUNS | _STRESS_VERBS | _ATE | _VOICED


class _Context(NamedTuple):
    """The lower-case words on each side within the clause, nearest first."""

    before: Sequence[str]
    after: Sequence[str]

    @property
    def previous(self) -> str:
        return self.before[0] if self.before else ""

    @property
    def next(self) -> str:
        return self.after[0] if self.after else ""

    @property
    def governors(self) -> list[str]:
        """The earlier words without adverbs, padded so that there are at least three."""
        kept = [w for w in self.before if w not in _ADVERBS and not re.search(".{4}ly$", w)]
        return [*kept, "", "", ""]

    def mentions(self, words: str) -> bool:
        return not word_set(words).isdisjoint((*self.before, *self.after))

    def is_verb(self, default: bool) -> bool:
        """Guess the part of speech."""
        first, second = self.governors[:2]
        if self.previous in _DETERMINERS | _PREPOSITIONS | _ADJECTIVES or first in _BE:
            return False
        if first in _AUXILIARIES | _SUBJECTS or second in _AUXILIARIES - {"to"}:
            return first in _AUXILIARIES | _SUBJECTS or self.next in _DETERMINERS | _OBJECTS
        if self.next in _DETERMINERS | _OBJECTS:
            return True
        if self.next in _BE | _HAVE or self.next == "of" or self.previous.endswith("'s"):
            return False
        return default and second not in ("a", "an")


def _read(context: _Context) -> str:
    first, second, third = context.governors[:3]
    asks = first in _SUBJECTS or second in _DETERMINERS
    helper = (third if second in _DETERMINERS else second) if asks else ""
    if first in _AUXILIARIES | _DETERMINERS | _ADJECTIVES or helper in _AUXILIARIES or not first:
        past = False
    elif first in _HAVE | _BE or helper in _HAVE | _BE or first in ("he", "she", "it", "well"):
        past = True
    elif first in ("and", "or") and not _AUXILIARIES.isdisjoint(context.before):
        past = False
    else:
        others = (*context.before, *context.after)
        past = context.next == "by" or any(w in _PAST or re.search("..[^e]ed$", w) for w in others)
        # One person "reads" in the present, so "Anna read" is past.
        singular = first not in _SUBJECTS | _OBJECTS | {"and", "or", "children"}
        past = past or (singular and not first.endswith("s"))
    return "R EH1 D" if past else "R IY1 D"


def _live(context: _Context) -> str:
    broadcast = word_set(
        "music show shows concert broadcast stream performance coverage audience band tv "
        "television recording album event wire ammunition bait feed demo animals"
    )
    first = context.governors[0]
    staged = re.match(
        "(?:go|goes|going|went|gone)$|broadcast|stream|perform|play|air|record", first
    )
    if first in _AUXILIARIES | _SUBJECTS - {"it"}:
        return "L IH1 V"
    adjective = staged or context.next in broadcast or first == "it" or not context.is_verb(True)
    return "L AY1 V" if adjective else "L IH1 V"


def _lives(context: _Context) -> str:
    place = context.next in word_set("in at on with near here there alone next by abroad nearby")
    owned = context.previous in _DETERMINERS | _PREPOSITIONS | word_set(
        "many save saved saves lost"
    )
    verb = not owned and (place or context.is_verb(False))
    return "L IH1 V Z" if verb else "L AY1 V Z"


def _lead(context: _Context) -> str:
    things = word_set(
        "pipe pipes paint poisoning pencil pencils weight weights acid bullet bullets shot levels "
        "exposure ore oxide balloon content free"
    )
    metal = (
        context.next in things
        or context.previous in word_set("of like as contains contain molten pencil solid with")
        or context.mentions("metal metals toxic zinc copper tin mercury heavy")
    )
    verb = context.governors[0] in _AUXILIARIES | _SUBJECTS
    return "L EH1 D" if metal and not verb else "L IY1 D"


def _wind(context: _Context) -> str:
    particle = context.next in ("up", "down") and context.previous not in _DETERMINERS
    return "W AY1 N D" if particle or context.is_verb(False) else "W IH1 N D"


def _wound(context: _Context) -> str:
    turned = context.next in word_set("up down around round through its") | _DETERMINERS
    noun = context.previous in _DETERMINERS or context.governors[0] in _AUXILIARIES
    return "W AW1 N D" if turned and not noun else "W UW1 N D"


def _tear(context: _Context) -> str:
    ripped = context.next in word_set("up down apart off open in") or context.previous == "and"
    wept = context.mentions("eye eyes cheek shed gas")
    return "T EH1 R" if (ripped or context.is_verb(False)) and not wept else "T IH1 R"


def _tears(context: _Context) -> str:
    ripped = context.next in word_set("up apart off open") or context.previous in _SUBJECTS
    return "T EH1 R Z" if ripped else "T IH1 R Z"


def _close(context: _Context) -> str:
    near = context.next in word_set("to by enough together") or context.previous in word_set(
        "so too very how quite as came come get got stay"
    )
    ending = context.previous in ("a", "the") and context.next in ("", "of")
    shut = context.is_verb(context.next in word_set("at on down early for") or not context.before)
    return "K L OW1 Z" if ending or (shut and not near) else "K L OW1 S"


def _used(context: _Context) -> str:
    passive = context.governors[0] in _BE and context.governors[1] not in _SUBJECTS - {"it"}
    passive = passive and context.previous not in ("i'm", "we're", "they're", "am")
    return "Y UW1 S T" if context.next == "to" and not passive else "Y UW1 Z D"


def _bow(context: _Context) -> str:
    bent = context.is_verb(False) or context.mentions("take took ship boat stern down")
    return "B AW1" if bent else "B OW1"


_IRREGULAR: dict[str, Callable[[_Context], str]] = {
    "read": _read,
    "live": _live,
    "lives": _lives,
    "lead": _lead,
    "wind": _wind,
    "winds": lambda context: _wind(context) + " Z",
    "wound": _wound,
    "tear": _tear,
    "tears": _tears,
    "close": _close,
    "used": _used,
    "bow": _bow,
    "bass": lambda c: "B AE1 S" if c.mentions("fish fishing caught sea lake") else "B EY1 S",
    "dove": lambda c: "D OW1 V" if c.is_verb(c.next in ("into", "off", "under")) else "D AH1 V",
    "content": lambda c: (
        "K AH0 N T EH1 N T"
        if c.governors[0] in _BE | word_set("feel felt seemed quite") or c.next == "with"
        else "K AA1 N T EH0 N T"
    ),
    "minute": lambda c: (
        "M AY0 N UW1 T"
        if c.next in word_set("detail details amount amounts particles traces quantities")
        else "M IH1 N AH0 T"
    ),
}


def say_homograph(word: str, before: Sequence[str], after: Sequence[str]) -> Phones | None:
    """Return the phones of a homograph in its clause, or None if CMUdict lacks that form.

    Args:
        word: In lower case.
        before: The lower-case words before it, nearest first.
        after: Those after it.
    """
    context = _Context(before, after)
    if word in _IRREGULAR:
        return tuple(_IRREGULAR[word](context).split())
    stem = word if word in _REGULAR else word[:-1]
    phones = _by_part_of_speech(stem, context.is_verb(stem in _STRESS_VERBS or stem == "use"))
    return add_s(phones) if phones and stem != word else phones


def is_homograph(word: str) -> bool:
    """Whether the pronunciation of a lower-case word depends on its context."""
    plural = word.endswith("s") and word[:-1] in _REGULAR and word != "houses"
    return plural or word in _REGULAR or word in _IRREGULAR


def _by_part_of_speech(word: str, is_verb: bool) -> Phones | None:
    """Choose among CMUdict's pronunciations."""
    for phones in filter(None, (look_up(word + mark) for mark in ("", "(2)", "(3)", "(4)"))):
        vowels = [phone for phone in phones if phone[-1].isdigit()]
        if word in _ATE:
            sounds_like_verb = vowels[-1].startswith("EY")
        elif word in _VOICED:
            sounds_like_verb = phones[-1] == "Z"
        else:
            sounds_like_verb = not vowels[0].endswith("1")
        if sounds_like_verb == is_verb:
            return phones
    return None
