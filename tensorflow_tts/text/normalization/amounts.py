"""Numbers with a currency or a unit."""

import re

from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.rules import (
    BEGIN,
    DASH,
    FUNCTION_WORDS,
    NUMBER,
    Match,
    after,
    any_of,
    before,
    final_stop,
    is_modifier,
    next_word,
    previous_word,
    rule,
)
from tensorflow_tts.text.tables import table, word_list

# The main unit, then its hundredth if that is in use.
_CURRENCIES = table(
    "$|USD=dollar/cent, US$=US dollar/cent, A$|AU$|AUD=Australian dollar/cent, "
    "C$|CA$|CAD=Canadian dollar/cent, NZ$|NZD=New Zealand dollar/cent, "
    "HK$|HKD=Hong Kong dollar/cent, R$|BRL=real/centavo, £|GBP=pound/penny, €|EUR=euro/cent, "
    "¥|JPY=yen, CNY|RMB=yuan, ₹|INR|Rs|Rs.=rupee/paisa, ₩|KRW=won, ₽=ruble/kopek, "
    "CHF=Swiss franc/centime, ₺=lira, ₪=shekel, ₱=peso/centavo, ₦=naira, ฿=baht, ₫=dong, "
    "₴=hryvnia, ₿|BTC=bitcoin"
)
_SCALES = table("k|K|thousand=thousand, m|M|mn|MM|million=million, b|B|bn|billion=billion")
_SCALES |= table("T|tn|trillion=trillion, hundred=hundred")
_SCALES |= {name.title(): name for name in _SCALES.values()}
_UNITS = table(
    "%=percent, ‰=per mille, ¢=cent, °=degree, °C|° C|°c=degree Celsius, "
    "°F|° F|°f=degree Fahrenheit, °K=degree Kelvin, °N=degree north, °S=degree south, "
    "°E=degree east, °W=degree west, deg=degree, ′=foot, ″=inch, "
    "km|kms|Km|KM=kilometer, m=meter, cm=centimeter, mm=millimeter, µm=micrometer, nm=nanometer, "
    "mi=mile, yd|yds=yard, ft=foot, in=inch, ha=hectare, "
    "kg|kgs|Kg|KG=kilogram, g=gram, mg=milligram, µg|mcg=microgram, lb|lbs=pound, oz=ounce, "
    "l|L=liter, ml|mL=milliliter, cl=centiliter, dl|dL=deciliter, cc=cubic centimeter, "
    "gal=gallon, qt=quart, pt|pts=point, tsp=teaspoon, tbsp|Tbsp=tablespoon, "
    "fl oz|fl. oz=fluid ounce, s|sec|secs=second, ms=millisecond, µs=microsecond, ns=nanosecond, "
    "min|mins=minute, h|hr|hrs=hour, wk|wks=week, mo|mos=month, yr|yrs=year, "
    "mph|MPH|m.p.h=mile per hour, kph|kmh=kilometer per hour, rpm|RPM=revolution per minute, "
    "bpm|BPM=beat per minute, mpg|MPG=mile per gallon, fps=frame per second, "
    "psi|PSI=pound per square inch, ppm=part per million, dpi=dot per inch, px=pixel, "
    "kB|KB|kb=kilobyte, MB|mb=megabyte, GB|gb=gigabyte, TB|tb=terabyte, PB=petabyte, "
    "KiB=kibibyte, MiB=mebibyte, GiB=gibibyte, Mb=megabit, Gb=gigabit, MP=megapixel, "
    "kbps|Kbps=kilobit per second, Mbps=megabit per second, Gbps=gigabit per second, "
    "Hz=hertz, kHz|KHz=kilohertz, MHz=megahertz, GHz=gigahertz, dB=decibel, "
    "W=watt, kW=kilowatt, MW=megawatt, GW=gigawatt, mW=milliwatt, Wh=watt hour, "
    "kWh=kilowatt hour, MWh=megawatt hour, V=volt, kV=kilovolt, mV=millivolt, mA=milliamp, "
    "mAh=milliamp hour, Ω=ohm, kΩ=kilohm, hp=horsepower, cal=calorie, kcal=kilocalorie, "
    "kJ=kilojoule, Pa=pascal, kPa=kilopascal, hPa=hectopascal, mmol=millimole, "
    "mmHg=millimeter of mercury"
)
_PLURALS = table(
    "foot=feet, inch=inches, penny=pence, paisa=paise, real=reais, percent=percent, yen=yen, "
    "yuan=yuan, won=won, baht=baht, dong=dong, naira=naira, lira=lira, horsepower=horsepower"
)
_PER = _UNITS | {name: name for name in word_list("second minute hour day night week month year")}
_PER |= table("d=day, person=person, head=head, gallon=gallon, pound=pound, mile=mile, unit=unit")
_SHAPES = table("sq|^2=square, cu|^3=cubic")

_CURRENCY = any_of(_CURRENCIES)
_SCALE = rf"(?:(?:[ -](?=\w{{2}})|)(?P<scale>{any_of(_SCALES)})\b)?"
_RATE = r"(?:/(?P<per>[A-Za-z]{1,6})\b(?P<per_shape>\^[23])?)?"
_PRICE = rf"\d{{1,3}},\d\d(?![\d,])|{NUMBER}"
_SPELLED_OUT = "cup|teaspoon|tablespoon|pound|ounce|mile|inch|hour|gallon|pint|acre"
_FRACTION = r"(?:\d{1,9}[ -])?\d{1,3}[/⁄]\d{1,3}"


def _plural(name: str) -> str:
    """Inflect the noun of a unit's name, as in "miles per hour" or "fluid ounces"."""
    if name.endswith("hertz") or name.startswith("per "):
        return name
    match = re.fullmatch(r"(.*?)(\w+)((?: per .*| of .*|(?<=degree) .*)?)", name)
    assert match
    return match[1] + _PLURALS.get(match[2], match[2] + "s") + match[3]


def _named(name: str, amount: str, singular: bool = False) -> str:
    return name if singular or amount.lstrip("0") == "1" else _plural(name)


def _rate(match: Match) -> str:
    if not match["per"]:
        return ""
    if match["per"] == "s" and match["per_shape"] == "^2":
        return " per second squared"
    shape = _SHAPES[match["per_shape"]] + " " if match["per_shape"] else ""
    return f" per {shape}{_PER.get(match['per'], match['per'])}"


def _say_money(match: Match, currency: str) -> str:
    name, _, small = _CURRENCIES[currency].partition("/")
    amount, last, scale = match["amount"], match["last"], match["scale"]
    singular = is_modifier(match) and not match["per"]
    if re.fullmatch(r"\d+,\d\d", amount):
        amount = amount.replace(",", ".")
    whole, _, part = amount.partition(".")
    if last or scale or len(part) > 2 or (part and not small):
        words = " to ".join(_round(value) for value in (amount, last) if value)
        words += f" {_SCALES[scale]}" if scale else ""
        return f"{words} {_named(name, '', singular)}{_rate(match)}"
    part = part.ljust(2, "0").lstrip("0")
    parts = [(whole, name)] if whole.strip("0") or not part else []
    parts += [(part, small)] if part else []
    said = (f"{numbers.cardinal(value)} {_named(unit, value, singular)}" for value, unit in parts)
    return " and ".join(said) + _rate(match)


def _round(value: str) -> str:
    return numbers.decimal(value.removesuffix(".00"))


@rule(
    r"(?:(?<=[\d/])|(?<=\d[ -])|(?<=ion )|(?<=per ))"
    r"([kcdm]?m|ft|in|yd|mi|(?<=m/)s)\^?([23])\b(?![.,]\d)"
)
def _flat_power(match: Match) -> str:
    """Raise the digit of "m2" and "cm3"."""
    if previous_word(match) == "per" and match[1] in _UNITS:
        return f"{_SHAPES['^' + match[2]]} {_UNITS[match[1]]}"
    return f"{match[1]}^{match[2]}"


@rule(rf"(?:(?<=\d)|(?<=\d[kKmMB])|(?<=\dbn)){DASH}(?={_CURRENCY}\d)")
def _price_range(match: Match) -> str:
    return "to "


@rule(
    rf"(?:(?<![A-Za-z])|(?![A-Za-z]))(?P<currency>{_CURRENCY}) ?(?P<sign>-)?"
    rf"(?P<amount>{_PRICE})(?:[-–](?P<last>{NUMBER}))?(?!\d){_SCALE}{_RATE}"
    r"(?: (?:dollars|pounds|euros|USD)\b)?"
)
def _money(match: Match) -> str:
    return ("minus " if match["sign"] else "") + _say_money(match, match["currency"])


@rule(
    rf"{BEGIN}(?P<amount>{_PRICE})(?:[-–](?P<last>{NUMBER}))?{_SCALE}"
    rf" ?(?P<currency>{_CURRENCY})(?<!\.)(?!\w){_RATE}"
)
def _money_after(match: Match) -> str:
    return _say_money(match, match["currency"])


@rule(rf"{BEGIN}(\d\d?)p\b(?!\.m)")
def _pence(match: Match) -> str:
    return f"{numbers.cardinal(match[1])} {_named('penny', match[1])}"


@rule(rf"{BEGIN}(\d\d?)['′] ?(\d\d?(?:\.\d)?)(?:[\"″]|''|′′|(?!\w))")
def _height(match: Match) -> str:
    feet = f"{numbers.cardinal(match[1])} {_named('foot', match[1])}"
    return f"{feet} {numbers.decimal(match[2])} {_named('inch', match[2])}"


@rule(
    rf"(?:{BEGIN}|(?<=\d[a-z]))(?:(?P<first>{NUMBER}){DASH}(?!{_FRACTION}))?"
    rf"(?P<amount>{_FRACTION}|{NUMBER})"
    rf"(?P<scale> (?:thousand|million|billion|trillion))?(?P<gap>[ -]?)(?:(?P<shape>sq|cu)\.? ?)?"
    rf"(?P<unit>{any_of(_UNITS)})(?P<power>\^[23])?(?:(?<=[%°′″¢])|(?![^\W\d]|'\w|\d\w?\b|\.\w))"
    rf"{_RATE}(?P<stop>\.(?= [a-z\d]|[,;]))?(?P<onward>[-–](?=\d))?"
)
def _measure(match: Match) -> str | None:
    amount, unit = match["amount"], match["unit"]
    if unit == "in" and not _is_inches(match):
        return None
    if unit == "s" and not (match["gap"] == " " or "." in amount or match["per"]):
        return None
    name = "minute" if unit == "m" and re.search(r"\d ?h ?$", before(match)) else _UNITS[unit]
    onward = " to " if match["onward"] else ""
    if shape := match["shape"] or match["power"]:
        name = f"{_SHAPES[shape]} {name}"
    ratio = re.fullmatch(r"(?:(\d+)[ -])?(\d+)[/⁄](\d+)", amount)
    if ratio and not ratio[1] and unit != "%" and not is_modifier(match):
        return numbers.part_of(ratio[2], ratio[3], name) + _rate(match) + onward
    if ratio:
        words = numbers.fraction(ratio[2], ratio[3], mixed=bool(ratio[1]))
        words = f"{numbers.cardinal(ratio[1])} {words}" if ratio[1] else words.removeprefix("one ")
    else:
        words = numbers.decimal(amount) + (match["scale"] or "")
    if match["first"]:
        words = f"{numbers.decimal(match['first'])} to {words}"
    singular = match["gap"] == "-" or is_modifier(match)
    name = _named(name, "" if match["first"] or match["scale"] else amount, singular)
    return f"{words} {name}{_rate(match)}{onward}"


def _is_inches(match: Match) -> bool:
    """Tell "6 in. wide" from "6 in the morning"."""
    following = next_word(match)
    return bool(
        match["gap"] == ""
        or "/" in match["amount"]
        or after(match)[:1] == "."
        or match["shape"]
        or match["power"]
        or (match["stop"] and following not in FUNCTION_WORDS - {"of", "by"})
        or following in ("long", "wide", "tall", "high", "deep", "thick", "x")
        or match.string.endswith(("feet ", "foot ", " ft ", " ft. "), 0, match.start())
    )


@rule(rf"{BEGIN}({NUMBER})([\"'])(?!\w)")
def _quote_as_unit(match: Match) -> str | None:
    # The mark may as well close a quotation, unless a word such as "tall" or "a" says otherwise.
    sized = next_word(match) in ("long", "wide", "tall", "high", "deep", "thick", "by")
    if match[2] in before(match) or not (sized or is_modifier(match)):
        return None
    name = "inch" if match[2] == '"' else "foot"
    return f"{numbers.decimal(match[1])} {_named(name, match[1], is_modifier(match))}"


@rule(rf"{BEGIN}(?<!\d[ -])(?<!\b[Aa] )([1-7])[/⁄]([2348]) ({_SPELLED_OUT})\b")
def _part_of_unit(match: Match) -> str:
    return numbers.part_of(match[1], match[2], match[3])


@rule(r"\b(sq|cu)\.? ?(ft|km|mi|m|yd|in)\b\.?")
def _lone_area(match: Match) -> str:
    return f"{_SHAPES[match[1]]} {_plural(_UNITS[match[2]])}{final_stop(match)}"


@rule(r"\b(?:(?<=per )(?:km|kg|lb|oz|hr|ml|kWh)|km/h|mph|km|kg|lbs|°[CF])\b|°[CF]\b")
def _lone_unit(match: Match) -> str:
    name = _UNITS["kph" if match[0] == "km/h" else match[0]]
    return name if match.string.endswith("per ", 0, match.start()) else _plural(name)


EARLY_RULES = (_flat_power, _price_range, _money, _money_after)
RULES = (_pence, _height, _quote_as_unit, _part_of_unit, _measure)
LATE_RULES = (_lone_area, _lone_unit)
