"""The rules that read dates, times, money, units and other numbers by a language's table."""

import re
import unicodedata

from tensorflow_tts.text.normalization.languages.abbreviations import final_dot
from tensorflow_tts.text.normalization.languages.conventions import Conventions
from tensorflow_tts.text.normalization.languages.numerals import (
    minus_rule,
    number_pattern,
    say_number,
    split_number,
)
from tensorflow_tts.text.normalization.languages.spelling import Speller
from tensorflow_tts.text.normalization.rules import (
    BEGIN,
    FINISH,
    Match,
    Rule,
    after,
    any_of,
    before,
)

_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
# "20 € 50" is twenty euros and fifty cents.
_NO_AMOUNT = r"(?<!\w)(?<!\b\d )(?<!\b\d\d )(?<!\b\d\d\d )"
_RANGE = r"(?<![\w-])(\d[\d.,:h]{0,12})(?:-| ?– ?| - )(?=\d[\d.,:]{0,12}(?![\d.,:]*-\d))"
_TELEPHONE = (
    r"(?<![\w.,])(?<!\d )(?:\+\d{1,3}|\(?0\d{1,11}\)?)(?:[ ./-]{1,3}\(?\d{1,8}\)?){1,6}(?![.,:]?\d)"
)


class TableRules:
    """Builds a language's rules. More specific ones come first, and plain numbers last."""

    def __init__(self, words: Conventions, speller: Speller) -> None:
        self._words, self._speller = words, speller
        self._months = {name.lower(): name for name in words.months}
        self._months |= {short.lower(): name for short, name in words.short_months.items()}
        # A currency's name stands for it too, as in "3,25 Euro".
        self._currencies = words.currencies | {
            name: entry
            for entry in words.currencies.values()
            for name in entry.partition(":")[0].split("/")
        }

    def rules(self) -> list[Rule]:
        """Return the rules in order."""
        words, number = self._words, number_pattern(self._speller)
        names = f"(?i:{any_of([*map(str.lower, words.months)])})\\b"
        names += f"|(?i:{any_of(words.short_months)})\\b\\.?"
        amount = rf"(?P<amount>{number})(?:,[-–]{{1,2}})?"
        amount += rf"(?: ?(?P<scale>{any_of(words.scales)})(?![^\W\d]))?"
        rate = r"(?:/(?P<per>[^\W\d]{1,12}[²³]?))?"
        symbols, currencies = any_of(words.currencies), any_of(self._currencies)
        # French writes only the first of a month as an ordinal: "1er janv."
        first = rf"(?:(?<=\b1){any_of(words.ordinals)})?" if words.first_day else ""
        clock = rf"{BEGIN}(?P<hour>2[0-4]|[01]?\d)"
        return [
            Rule(r"\d{41,}", lambda match: self._speller.digits(match[0])),
            Rule(rf"{BEGIN}(?P<year>\d{{4}})-{_MONTH}-{_DAY}{FINISH}", self._date),
            Rule(rf"{BEGIN}{_DAY}([-/.]) ?{_MONTH}\2 ?(?P<year>\d{{4}}){FINISH}", self._date),
            Rule(rf"{BEGIN}{_DAY}([/.]){_MONTH}\2(?P<year>\d\d){FINISH}", self._date),
            Rule(rf"{BEGIN}{_DAY}\.{_MONTH}\.(?P<year>)(?!\d)", self._date_without_year),
            Rule(_TELEPHONE, self._telephone),
            Rule(r"([$£€]) ?[-−](?=\d)", lambda match: "-" + match[1]),
            minus_rule(self._speller),
            Rule(r"(?<=[\d%€]) [-−] (?=\d[^=]{0,20}=)|(?<=\d) − (?=\d)", self._subtraction),
            Rule(_RANGE, self._range),
            Rule(
                rf"{BEGIN}{_DAY}{first}(?P<dot>\.?) ?(?:de )?(?P<month>{names})"
                rf"(?: (?:de )?(?P<year>\d{{4}}){FINISH})?",
                self._date,
            ),
            Rule(
                rf"{clock}(?:(?P<mark>[:.]| ?[hu] ?)(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?"
                rf"(?: ?(?P<word>{words.clock})(?!\w)|{FINISH})",
                self._time,
            ),
            Rule(rf"{_NO_AMOUNT}(?P<unit>{symbols}) ?{amount}(?!\w){rate}", self._money),
            Rule(rf"{BEGIN}{amount} ?(?P<unit>{currencies})(?!\w){rate}", self._money),
            Rule(rf"{BEGIN}(\d{{1,4}})({any_of(words.ordinals)})(?![\w°])", self._ordinal),
            Rule(rf"{BEGIN}(\d{{1,3}})\.(?= [^\W\d])", self._dotted_ordinal),
            Rule(rf"{BEGIN}(?:(\d{{1,9}}) ?)??(\d/\d|[¼½¾⅓⅔⅛]){FINISH}", self._fraction),
            Rule(
                rf"{BEGIN}{amount} ?(?P<unit>{any_of(words.units)})(?![\w'])(?!-\w){rate}",
                self._measure,
            ),
            Rule(rf"{BEGIN}{amount}(?<=[^\d-])(?P<unit>)(?!\w)(?P<per>)", self._measure),
            Rule(r"(?<=\d):(?=\d)", lambda _: words.signs.get(":")),
            Rule(rf"{BEGIN}\d{{1,4}}(?:\.\d{{1,2}}){{2,8}}{FINISH}", self._dotted_digits),
            Rule(rf"{BEGIN}(\d{{1,4}})-?({words.suffixes or '(?!)'})\b", self._suffixed),
            Rule(rf"{BEGIN}(\d[\d .]{{0,20}}000[ .]?000) ([^\W\d]+)", self._millions),
            Rule(number, self._number),
        ]

    def _date(self, match: Match) -> str | None:
        words, written = self._words, match["month"]
        if match.groupdict().get("dot") and not words.dotted_ordinals:
            return None
        if written.isdigit():
            month = words.months[int(written) - 1]
        elif not (month := self._months.get(written.casefold().rstrip("."), "")):
            return None  # Ignoring case lets a Turkish "ı" or "İ" match "i".
        if words.dotted_ordinals:
            day = self._speller.number(match["day"], self._ordinal_form(match) or "ordinal-r")
        else:
            day = (int(match["day"]) == 1 and words.first_day) or self._count(match["day"])
        date = words.date.format(day=day, month=month)
        if match["year"]:
            return words.date_with_year.format(date=date, year=self._year(match["year"]))
        return date + final_dot(match)

    def _date_without_year(self, match: Match) -> str | None:
        """Read "am 3.6.", where dots mark ordinals."""
        is_padded = self._words.dotted_ordinals and re.fullmatch(
            r"0\d\.\d\d\.|\d\d\.0\d\.", match[0]
        )
        return self._date(match) if is_padded or self._ordinal_form(match) else None

    def _year(self, written: str) -> str:
        if self._words.years_in_hundreds and re.fullmatch(r"1[1-9]\d\d", written):
            hundreds = self._speller.number(written[:2] + "00", "numbering-year")
            return hundreds + (self._speller.number(written[2:]) if written[2:] != "00" else "")
        return say_number(written, self._speller)

    def _ordinal_form(self, match: Match) -> str:
        preceding = before(match)
        forms = (
            f for cue, f in self._words.dotted_ordinals if re.search(f"(?i){cue} $", preceding)
        )
        return next(forms, "")

    def _ordinal(self, match: Match) -> str:
        return self._speller.number(match[1], self._words.ordinals[match[2]])

    def _dotted_ordinal(self, match: Match) -> str | None:
        form, following = self._ordinal_form(match), after(match)
        # The dot may as well end a sentence: "Er zählte bis 3. Dann ging er."
        opens = following.split()[0].rstrip(",") in self._words.openers
        return self._speller.number(match[1], form) if form and not opens else None

    def _time(self, match: Match) -> str | None:
        words, minute = self._words, match["minute"]
        is_marked = match["word"] or (match["mark"] or ".") != "."
        if not is_marked or (not minute and match["word"] == "h" and "h" in words.units):
            return None
        if not minute and len(match["word"]) > 3:
            return None  # It is a plain count of hours.
        hour = self._count(match["hour"], words.hour_form)
        template = words.time if minute and minute != "00" else words.hour
        minutes = self._count(minute or "0", words.minute_form)
        said = template.format(hour=hour, minute=minutes, s="s" * (int(match["hour"]) > 1))
        if match["second"] and match["second"] != "00":
            said += " " + self._counted(match["second"].lstrip("0"), words.units["s"])
        return said

    def _money(self, match: Match) -> str:
        name, _, small = self._currencies[match["unit"]].partition(":")
        whole, part = split_number(match["amount"], self._speller)
        if match["scale"] or len(part) > 2 or not small:
            return self._amount(match, name)
        main, cents = self._counted(whole, name), part.ljust(2, "0").lstrip("0")
        if cents and not whole.strip("0"):
            main = self._counted(cents, small)
        elif cents:
            main = self._words.price.format(main=main, cents=self._count(cents))
        return main + self._rate(match)

    def _measure(self, match: Match) -> str:
        return self._amount(match, self._words.units.get(match["unit"], "")) + final_dot(match)

    def _amount(self, match: Match, noun: str) -> str:
        if not match["scale"]:
            return self._counted(match["amount"], noun) + self._rate(match)
        scaled = self._counted(match["amount"], self._words.scales[match["scale"]])
        return f"{scaled} {self._after_millions(noun)}".strip() + self._rate(match)

    def _after_millions(self, noun: str) -> str:
        plural, (of, _, elided) = noun.split("/")[-1], self._words.of.partition("/")
        return noun and (elided if plural[0] in "aeiouéh" else of) + plural

    def _rate(self, match: Match) -> str:
        if not match["per"]:
            return ""
        unit = self._words.units.get(match["per"], match["per"]).split("/")[0]
        return f" {self._words.signs['/']} {unit}"

    def _counted(self, written: str, noun: str) -> str:
        """Say a number and a noun that agree with each other."""
        whole, part = split_number(written, self._speller)
        # In French, anything below two is singular.
        is_one = whole in ("0", "1") if self._speller.language == "fr" else whole + part == "1"
        name = noun.split("/")[0 if is_one else -1]
        if whole.endswith("000000") and not part:
            return f"{self._count(whole)} {self._after_millions(noun)}"
        is_percentage = name.startswith(("por ", "pour "))
        form = "" if is_percentage else self._gender(name.partition(" ")[0])
        return f"{self._say(written, form)} {name}"

    def _gender(self, noun: str) -> str:
        if not self._words.feminine:
            return ""
        is_feminine = re.fullmatch(self._words.feminine, noun)
        return "cardinal-feminine" if is_feminine else "cardinal-masculine"

    def _count(self, digits: str, form: str = "") -> str:
        return self._say(digits.lstrip("0") or "0", form)

    def _say(self, written: str, form: str = "") -> str:
        return (written == "1" and self._words.one) or say_number(written, self._speller, form)

    def _number(self, match: Match) -> str:
        words, written = self._words, match[0]
        following = re.match(r" ([^\W\d]+)", after(match))
        noun = following[1] if following and re.fullmatch(words.noun, following[1]) else ""
        if re.fullmatch(r"(?:1[1-9]|20)\d\d", written):
            cue = "|".join([words.year_cue, *words.months])
            if not noun or re.search(rf"(?i)\b(?:{cue}) $", before(match)):
                return self._year(written)
        return self._say(written, self._gender(noun) if noun else "")

    def _millions(self, match: Match) -> str | None:
        is_number = re.fullmatch(r"\d{1,3}(?:[ .]?\d{3})+", match[1])
        is_counted = is_number and re.fullmatch(self._words.noun, match[2])
        return self._counted(match[1], match[2]) if is_counted else None

    def _suffixed(self, match: Match) -> str:
        words = self._year(match[1])
        return (words if match[2].startswith("er") else re.sub("eins$", "ein", words)) + match[2]

    def _fraction(self, match: Match) -> str | None:
        fractions = self._words.fractions
        written = unicodedata.normalize("NFKC", match[2]).replace("⁄", "/")
        if written not in fractions or (match[1] and "/" in match[2] and " " not in match[0]):
            return None
        if not match[1]:
            return fractions[written]
        part = fractions.get("+" + written, fractions[written])
        return fractions.get(f"{match[1]}+{written}") or f"{self._count(match[1])} {part}"

    def _telephone(self, match: Match) -> str | None:
        groups = re.findall(r"\d+", match[0])
        if len("".join(groups)) < 7 or re.search(r"\d\.\d\d ?[-–]", match[0]):
            return None
        said = (
            say_number(group, self._speller) if len(group) == 2 else self._speller.digits(group)
            for group in groups
        )
        return f"{self._words.signs['+']} " * (match[0][0] == "+") + ", ".join(said)

    def _dotted_digits(self, match: Match) -> str:
        return " ".join(map(self._say, match[0].split(".")))

    def _subtraction(self, match: Match) -> str:
        return f" {self._speller.minus} "

    def _range(self, match: Match) -> str:
        return f"{match[1]} {self._words.signs['-']}"
