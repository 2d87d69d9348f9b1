"""Abbreviations, initials and acronyms."""

import re

from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.english.words import derive, say_interjection, say_letters
from tensorflow_tts.text.full_stops import OPENERS, follows_name
from tensorflow_tts.text.marks import GIVEN, SPELLED
from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.rules import (
    FUNCTION_WORDS,
    Match,
    after,
    any_of,
    before,
    final_stop,
    next_word,
    previous_word,
    rule,
)
from tensorflow_tts.text.tables import table, word_set

# These are expanded anywhere, with or without a full stop.
_ALWAYS = table(
    "Mr|MR.=mister, Mrs|MRS=missus, Messrs=messieurs, Mme=madame, Mlle=mademoiselle, "
    "Prof=professor, Capt=captain, Sgt=sergeant, Lieut=lieutenant, Cpl=corporal, "
    "Cmdr=commander, Supt=superintendent, Msgr=monsignor, Jr=junior, Sr=senior, Esq=esquire, "
    "Inc=incorporated, Ltd=limited, Bros=brothers, Dept|dept=department, Univ=university, "
    "Assn=association, Govt|govt=government, Blvd=boulevard, Hwy=highway, Pkwy=parkway, "
    "Bldg|bldg=building, etc|Etc|&c=et cetera, vs|Vs=versus, approx|Approx=approximately, "
    "misc|Misc=miscellaneous, asst|Asst=assistant, appt=appointment, avg|Avg=average, "
    "qty|Qty=quantity, attn|Attn=attention, intl|Intl=international, mgr|Mgr=manager, "
    "e.g|E.g=for example, i.e|I.e=that is, viz=namely, cf|Cf=compare, w/o=without, "
    "tsp=teaspoon, tbsp=tablespoon, hrs=hours, yrs=years, mins=minutes"
)
# These are also words or names, so they are expanded only with a full stop.
_DOTTED = table(
    "Co=company, Corp=corporation, incl=including, excl=excluding, esp=especially, "
    "Tel|tel=telephone, Assoc=associate, Inst=institute, Natl=national, eg=for example, ie=that is"
)
_TITLES = table(
    "Ms=miz, Gen=general, Col=colonel, Lt=lieutenant, Maj=major, Adm=admiral, Pvt=private, "
    "Gov=governor, Sen=senator, Rep=representative, Pres=president, Rev=reverend, "
    "Hon=honorable, Fr=father, Det=detective, Insp=inspector, Mt=mount, Ft=fort, "
    "Dr|DR=doctor, Drs=doctors, St|ST=saint"
)
_STREETS = table(
    "St|ST=street, Dr=drive, Ave|Av=avenue, Rd=road, Ln=lane, Ct=court, Pl=place, Sq=square, "
    "Ter=terrace, Cir=circle, Mt|Mtn=mountain"
)
_BEFORE_NUMBER = table(
    "no=number, nos=numbers, fig=figure, figs=figures, vol=volume, vols=volumes, p|pg=page, "
    "pp=pages, ch|chap=chapter, sec|sect=section, art=article, eq=equation, op=opus, "
    "para=paragraph, pt=part, ver=version, ext=extension, apt=apartment, ste=suite, rm=room, "
    "ref=reference, est=established, c|ca=circa, b=born, d=died, ep=episode, rte|rt=route, "
    "max=maximum, min=minimum"
)
_ALSO_WORDS = word_set("no fig art apt chap sect sec max min")
_COMPASS = table("N=north, S=south, E=east, W=west")
_SHORT_WORDS = word_set(
    "AH AN AS AT BE BY DO GO HA HE HI IF IN IS ME MY NO OF OH OK ON OR OW SO TO UH UM UP WE YO"
)
# CMUdict lists these as ordinary words, which in capitals they seldom are.
_INITIALISMS = word_set(
    "ADA AKA API APR CIO COO DOA DOE DOJ EST ETA EPA FAQ IRA ISO LED MIA NEA POW PTA ROI "
    "SAT SEC SOS UAE URL USA DIY ASAP UCLA NYSE IEEE"
)
_SAYABLE = (
    r"(?!.*[AEIOU]{3})(?:[^AEIOUY]?|[BCFGPS]L|[BCDFGPT]R|S[CKMNPTW]|[CSTWP]H|STR)"
    r"(?:[AEIOUY](?:[^AEIOUY]|[LMNRS][^AEIOUY]{1,2}|C[KHT]|[TP][HRS]|[BDGK][LRS])?)+"
)


@rule(rf"(?<![\w.&])({any_of(_ALWAYS)}|{any_of(_DOTTED)}(?=\.))(?!\w|\.\w\b|\.com)\.?")
def _plain(match: Match) -> str:
    return (_ALWAYS.get(match[1]) or _DOTTED[match[1]]) + final_stop(match)


@rule(rf"\b({any_of(_TITLES | _STREETS)})\b\.?")
def _title_or_street(match: Match) -> str | None:
    """Tell "Dr. Maple" from "Maple Dr." by the side on which the name stands."""
    short, preceding = match[1], before(match)
    following = re.match(rf" ?([A-Z][\w']*|{GIVEN}|d[eu]\b|v[ao]n\b)(\.?)", after(match))
    leads = following and (following[1].lower() not in OPENERS or following[2])
    if short in _STREETS and follows_name(preceding):
        numbered = re.search(r"(?:\d\w* |\b(?:on|at|along|down) )(?:[A-Z]\S* ){0,3}$", preceding)
        if not leads or numbered or short not in _TITLES:
            return _STREETS[short] + final_stop(match)
    dotted = match[0].endswith(".")
    if short in _TITLES and leads and (dotted or short in ("Dr", "St", "Mt", "Ms", "Lt", "Ft")):
        return _TITLES[short]
    if dotted and short in ("Dr", "Ms", "St", "Ave", "Rd"):
        words = _TITLES[short] if short in ("Dr", "Ms") else _STREETS[short]
        return words + ("" if re.match(r" ?\w|[,;]", after(match)) else ".")
    return None


@rule(
    rf"(?<![\w.'])(?<!\d )((?ai:{any_of(_BEFORE_NUMBER)}))(\.?) ?"
    r"(?=#?\d|(?!I\b)[IVX]{1,5}\b)"
)
def _before_number(match: Match) -> str | None:
    short = match[1].lower()
    if len(short) == 1 and (match[1].isupper() or not match[2]):
        return None
    if short in ("c", "ca", "b", "d", "est") and not re.match(r"\d{3,4}\b", after(match)):
        return "estimated" if short == "est" and match[2] else None
    if not match[2] and (short not in ("pp", "vol", "pg", "ext") or not match[0].endswith(" ")):
        return None
    # "She said no. 5 people left."
    ends = previous_word(match) in ("said", "say", "says", "or", "was", "is", "a", "modern", "of")
    if match[1] in _ALSO_WORDS and ends and _begins_count(after(match)):
        return None
    return _BEFORE_NUMBER[short]


def _begins_count(text: str) -> bool:
    return bool(re.match(r"\d+ (?:[a-z]+[^su]s|people|of|more)\b", text))


@rule(
    r"(?:(?<=\d )|(?<=\b[ao][nt] ))(?i:([NS]?[EW]|[NS]))\.?"
    r"(?= (?:\d{1,3}(?i:st|nd|rd|th)\b|Broadway|Main\b|"
    r"(?:[A-Za-z]+ ){1,2}(?i:street|avenue|road|drive|boulevard|blvd|lane|place|parkway)\b))"
)
def _compass(match: Match) -> str | None:
    # "A 5 W hard drive" has no name in it.
    if match[1].isupper() and re.match(r" [a-z]+ (?:[a-z]+ )?(?:drive|place)", after(match)):
        return None
    return "".join(_COMPASS[letter] for letter in match[1].upper())


@rule(r"(?<=[A-Za-z] )(st|ave|rd|blvd|ln|dr|AVE|RD|BLVD)\b\.?")
def _street_in_lower_case(match: Match) -> str | None:
    numbered = r"(?i)(?:\d(?:st|nd|rd|th)|\d (?:[NSEW]{1,2}\.? )?[a-z]+|\bmain) $"
    preceding = before(match)
    is_name = follows_name(preceding) and match[1] != "dr"
    # "At 5 see dr Lee" and "in st Louis" have a name after them.
    leads = match[1] in ("dr", "st") and previous_word(match) in FUNCTION_WORDS | {"see", "visit"}
    if leads or not (is_name or re.search(numbered, preceding)):
        return None
    short = match[1].title()
    return (_STREETS.get(short) or _ALWAYS[short]) + final_stop(match)


@rule(r"(?<=[a-z.] )v\.?(?= [A-Z])")
def _versus(match: Match) -> str:
    return "versus"


@rule(r"(?<![\w.])(?:(?:[A-Za-z]\.){1,8}[A-Za-z](?:\.|\b)|Ph\.? ?D\b\.?|[BM]\.?Sc\b\.?)(?!\w)")
def _dotted_letters(match: Match) -> str:
    return numbers.letters(match[0]) + final_stop(match)


@rule(r"(?<![\w.'-])[A-Z]\.(?= [A-Za-z])")
def _initial(match: Match) -> str | None:
    if match[0] == "I." and final_stop(match):
        return None
    return numbers.letters(match[0]) + final_stop(match)


@rule(r"\b([A-Z]{1,3})&([A-Z]{1,3})(s?)\b")
def _joined_letters(match: Match) -> str:
    return f"{numbers.letters(match[1])} and {numbers.letters(match[2])}" + "'s" * bool(match[3])


@rule(r"(?<![\w'])([A-Z]{2,12})(s|'s|'S)?(?!\w|'[A-Za-z])")
def _acronym(match: Match) -> str | None:
    word = match[1]
    if len(word) > 3 and say_interjection(word.lower()):
        return None
    neighbours = re.findall(r"\b([A-Za-z]{2,})(?:'[A-Z]+)? (?:[AI] )?$", before(match))
    neighbours += re.findall(r"^ (?:[AI] )?([A-Za-z]{2,})", after(match))
    shouted = any(other.isupper() and _is_word(other) for other in neighbours)
    listed = derive(word.lower(), look_up)
    if shouted and re.search("[AEIOUY]", word) and not _sounds_spelled(word):
        return None
    is_initialism = word in _INITIALISMS or (word == "WHO" and previous_word(match) == "the")
    is_sayable = not listed and len(word) > 3 and re.fullmatch(_SAYABLE, word)
    if not is_initialism and (_is_word(word) or is_sayable):
        return None
    return numbers.letters(word) + ("'s" if match[2] else "")


def _is_word(capitals: str) -> bool:
    if len(capitals) == 2:
        return capitals in _SHORT_WORDS
    listed = derive(capitals.lower(), look_up) and re.search("[AEIOUY]", capitals)
    return bool(listed) and not _sounds_spelled(capitals)


def _sounds_spelled(word: str) -> bool:
    """Whether CMUdict says a word letter by letter, whatever the stress."""
    listed, spelled = look_up(word.lower()) or (), say_letters(word)
    return [phone[:2] for phone in listed] == [phone[:2] for phone in spelled]


@rule(rf"(?<![\w'])[Aa](?![\w'{SPELLED}])")
def _letter_a(match: Match) -> str | None:
    """Tell the letter, as in "plan A" or "a m", from the article."""
    preceding, following = before(match), after(match)
    if re.match(r"[.,;:!?)]|$", following):
        is_letter = True
    elif match[0] == "a":
        in_run = re.search(r"(?<![\w'])[b-z] [b-z] $", preceding)
        is_letter = bool(in_run or re.match(r" [b-z](?![\w'-])", following))
    else:
        inside = re.search(rf"(?:[a-z]|\b[A-Z]{SPELLED}?)[ -]$", preceding)
        title_case = re.search(r"\b[A-Z][a-z]+ $", preceding) and next_word(match).istitle()
        is_article = not inside or title_case or re.match(" [A-Z]{2}", following)
        no_noun = re.match(rf"[-+]| (?:[B-HJ-Z](?![\w'{SPELLED}-])|(?:and|or|is|to)\b)", following)
        is_letter = bool(no_noun or not is_article)
    return match[0] + SPELLED if is_letter else None


# These leave the numbers beside them for other rules.
EARLY_RULES = (_before_number, _title_or_street, _street_in_lower_case, _compass, _versus)
RULES = (_plain, _dotted_letters, _initial, _joined_letters, _acronym, _letter_a)
