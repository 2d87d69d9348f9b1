"""Whether a full stop ends a sentence or only an abbreviation."""

import re

from tensorflow_tts.text.tables import word_set

# Abbreviations that never end a sentence. A few are German, French and Spanish.
_LEADING = word_set(
    "Mr Mrs Ms Mx Messrs Mme Mlle Prof Capt Col Gen Lt Lieut Sgt Cpl Pvt Maj Adm Cmdr Gov Sen Rep "
    "Pres Rev Hon Fr Supt Insp Det Msgr Mt Hr Sra Srta MM MR MRS PROF "
    "e.g i.e E.g I.e cf Cf viz vs Vs v approx Approx ca z.B d.h bzw vgl ggf evtl sog"
)
_BEFORE_NUMBER = word_set(
    "no nos nr fig figs vol vols p pp ch chap sec art eq op para pt ver ext tel apt ste rm est ref "
    "jan feb mar apr jun jul aug sep sept oct nov dec abs"
)
# These may also be the last word of a sentence.
_TRAILING = word_set(
    "etc al inc ltd co corp bros jr sr esq dept univ assn govt ave blvd rd ln hwy pkwy dr st ft "
    "oz lb lbs hr hrs mins yd yds yr yrs sq tsp tbsp misc incl esp asst usw av "
    "jan feb apr jun jul aug sep sept oct nov dec mon tue tues thu thur thurs fri"
)
# A capital on one of these can only mean that a sentence begins.
OPENERS = word_set(
    "a an the this that these those there here then thus i he she it we you they his her its our "
    "your their my but and or so yet if when while after before because although though however "
    "meanwhile now later next what who why how where which whose in on at by for from with to as "
    "no not yes nobody nothing everyone everything someone some many most all both each one "
    "please do does did don't is are was were can could would should have has had let let's "
    "still also perhaps maybe today tomorrow yesterday since once even come go see call take"
)
_NOT_NAMES = OPENERS | word_set("ask tell meet visit dear thank thanks hello hi near contact of")
_AFTER_ORDINAL = word_set(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert"
)
_LAST_WORD = re.compile(r"(?<![\w.'’])[\w.'’]+$")
_FIRST_WORD = re.compile(r"[\W_]*(\w*(?:'t)?)(\.?)")
_LABELLED = re.compile(r"(?i)\b(?:plan|vitamin|appendix|grade|type|option|letter|group) \w$")
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")


def ends_sentence(before: str, after: str) -> bool:
    """Whether a full stop ends a sentence, given a few dozen characters on each side of it."""
    last, first = _LAST_WORD.search(before), _FIRST_WORD.match(after)
    if not first or not first[1]:
        return True
    if not last:
        return not first[1][0].islower()
    word, following = last[0].lstrip("'’"), first[1]
    is_initial = len(following) == 1 and first[2]
    opens = following[0].isupper() and following.lower() in OPENERS and not is_initial
    if word in _LEADING or (word.lower() in _BEFORE_NUMBER and following[0].isdigit()):
        return False
    if word.isdigit():
        # German writes ordinals with a full stop. Its articles tell them from English numbers.
        ordinal = re.search(r"(?i)\b(?:am|im|vom|zum|zur|der|den|dem|des|das|die) \d+$", before)
        return not (len(word) <= 2 and (ordinal or following in _AFTER_ORDINAL))
    if word in ("Dr", "St") and not follows_name(before[: last.start()]):
        return False
    if word == "I" and not is_initial:
        return opens or not follows_name(before[: last.start()]) or "War" in before[-8:]
    if word.lower() in ("a.m", "p.m", "etc"):
        return following[0].isupper() and not re.match(r"[A-Z]{3}$|\w+day$", following)
    if word.lower() in _TRAILING or _DOTTED.fullmatch(word):
        return opens
    if len(word) == 1 and (word.isupper() or word.islower()):
        if _LABELLED.search(before):
            return True
        return opens or (word.islower() and following[0].isupper() and not is_initial)
    return True


def is_full_stop(text: str, index: int) -> bool:
    """Whether the dot at an index of a text ends a sentence."""
    return ends_sentence(text[max(0, index - 40) : index], text[index + 1 : index + 40])


def follows_name(before: str) -> bool:
    """Whether text ends in a word, such as "Willow" or "5th", that could name a street."""
    match = re.search(r"\b([A-Z][\w'’]*|\d+(?:st|nd|rd|th)) $", before[-40:])
    return bool(match and match[1].lower() not in _NOT_NAMES)
