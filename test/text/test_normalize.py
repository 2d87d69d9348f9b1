import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorflow_tts.text import normalize
from tensorflow_tts.text.tables import word_list

CASES = [
    line.split("\t")
    for name in ("text_en.tsv", "more_en.tsv")
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()[1:]
]
PIECES = "0 1 2 12 000 1999 , . : / - – $ % ° ' \" st s m km in am May Dr St No IV A @ x ½ ² ^ e #"
FRAGMENTS = st.lists(st.sampled_from([*PIECES.split(), " ", " "]), max_size=14).map("".join)


def words(text):
    text = re.sub(r'[-.,;:!?"()]', " ", text.lower())
    return " ".join(re.sub(r"(?<![a-z])'|'(?![a-z])", "", text).split())


def value_of(spoken):
    """Read a cardinal back, independently of the code that wrote it."""
    small = word_list("zero one two three four five six seven eight nine ten eleven twelve")
    stems = {"twen": 2, "thir": 3, "for": 4, "fif": 5, "eigh": 8} | {small[n]: n for n in range(10)}
    scales = word_list("thousand million billion trillion quadrillion quintillion")
    total = group = 0
    for word in spoken.split():
        if word in scales:
            total, group = total + group * 1000 ** (scales.index(word) + 1), 0
        elif word == "hundred":
            group *= 100
        elif word in small:
            group += small.index(word)
        else:
            group += 10 + stems[word[:-4]] if word.endswith("teen") else 10 * stems[word[:-2]]
    return total + group


@pytest.mark.parametrize("kind", sorted({case[0] for case in CASES}))
def test_text_is_normalised_as_the_table_says(kind):
    results = ((words(normalize(text)), spoken) for k, text, spoken in CASES if k == kind)
    assert [(got, spoken) for got, spoken in results if got not in spoken.split(" || ")] == []


@given(st.integers(0, 10**21 - 1))
def test_a_cardinal_reads_back_as_its_value(number):
    assert value_of(normalize(f"{number:,} things").removesuffix(" things")) == number


@pytest.mark.parametrize("length", [40, 41, 5000])
@pytest.mark.parametrize("form", ["{}", "${}", "{} km", "0.{}", "{}%"])
def test_a_number_too_long_to_name_is_read_by_digit(length, form):
    assert normalize(form.format("7" * length)).split().count("seven") == length


@given(st.one_of(FRAGMENTS, st.text(st.characters(exclude_characters="{}"))))
def test_any_text_comes_out_as_one_line_without_digits(text):
    assert not re.search("[\\d\n\ufdd0\ufdd1]", normalize(text))


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("x<y and a>b", "x less than y and a greater than b"),
        ("0<x<1", "zero less than x less than one"),
        ("f(x)>g(x)", "f(x) greater than g(x)"),
        ("x &lt; y", "x less than y"),
        ("x != y", "x is not equal to y"),
        ("x*y + 2^n", "x times y plus two to the power of n"),
        ("List<String> or <your name>", "List String or your name"),
        ("one<br>two -> *three*", "one two - three"),
    ],
)
def test_a_sign_is_spoken_between_operands_but_not_as_markup(text, spoken):
    assert normalize(text) == spoken


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Bring pens, etc. Then go.", "Bring pens, et cetera. Then go."),
        ("Bring pens, etc. to class.", "Bring pens, et cetera to class."),
        ("At 5 p.m. on Elm St.", "At five P M on Elm street."),
        ("Say {T UW1} 2 times.", "Say {T UW1} two times."),
        ("Say {2, 3} to {name}.", "Say two, three to name."),
        ("\x1b[1;32mGreen\x1b[0m light", "Green light"),
        ("Привет, мой 안녕", "Привет, мой 안녕"),
        ("٣ or ３", "three or three"),
    ],
)
def test_punctuation_braces_and_other_scripts_are_kept(text, spoken):
    assert normalize(text) == spoken
