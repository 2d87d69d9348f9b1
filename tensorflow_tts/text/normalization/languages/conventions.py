"""What a language's table says about the reading of its numbers and abbreviations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conventions:
    """One language's words. A noun is `singular/plural`, or one word if the two are the same.

    Number forms are the names of CLDR's rule sets, without their `spellout-`.

    Attributes:
        abbreviations: Each with its dots. A space may follow an inner dot. One that opens with
            a hyphen ends a compound.
        titles: Abbreviations that stand before a name. The dot is needed only if it is listed.
        labels: Likewise, those that stand before a number.
        signs: The word for each sign. `-` is the one in a range, `/` in a rate and `:` in a score.
        currencies: The main unit, and after a colon its hundredth.
        units: Of measure.
        scales: Millions and billions, written out or short.
        fractions: The words of the common ones. `+1/2` is the form after a whole number.
        months: Their names, in order.
        short_months: Abbreviations, without the dot.
        ordinals: The number form for each ending that marks an ordinal.
        roman: A pattern for a Roman numeral, `{}`, and what shows that it is one.
        feminine: A pattern for the nouns that take the feminine form of a number.
        noun: A pattern for a word that a number may count.
        clock: A pattern for the word that marks a time of day.
        hour: A time on the hour, from `{hour}`, and `{s}` where that is two or more.
        time: Any other time, from those and `{minute}`.
        date: From `{day}` and `{month}`.
        date_with_year: From `{date}` and `{year}`.
        price: From `{main}` and `{cents}`.
        of: What joins millions to a noun, and after a slash its form before a vowel.
        hour_form: The number form of an hour.
        minute_form: Likewise, of a minute.
        first_day: The first of a month, if it is not said as a cardinal.
        dotted_ordinals: Where a dot marks an ordinal: patterns for the text before it, each with
            the number form that it calls for. The last one is for a day with nothing before it.
        suffixes: A pattern for the endings that join a number's word, as in "80er".
        year_cue: A pattern for a word that shows the number after it to be a year.
        years_in_hundreds: Whether 1900 is nineteen hundred.
        openers: Words that show by their capital that a dot has ended a sentence.
        one: The number one, where CLDR's spelling could be taken for the article.
    """

    abbreviations: dict[str, str]
    titles: dict[str, str]
    labels: dict[str, str]
    signs: dict[str, str]
    currencies: dict[str, str]
    units: dict[str, str]
    scales: dict[str, str]
    fractions: dict[str, str]
    months: tuple[str, ...]
    short_months: dict[str, str]
    ordinals: dict[str, str]
    roman: str
    clock: str
    hour: str
    time: str
    year_cue: str
    feminine: str = ""
    noun: str = ""
    date: str = "{day} {month}"
    date_with_year: str = "{date} {year}"
    price: str = "{main} {cents}"
    of: str = ""
    hour_form: str = "numbering"
    minute_form: str = ""
    first_day: str = ""
    dotted_ordinals: tuple[tuple[str, str], ...] = ()
    suffixes: str = ""
    years_in_hundreds: bool = False
    openers: tuple[str, ...] = ()
    one: str = ""
