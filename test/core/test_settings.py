import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NewType, Optional

import pytest

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.settings import differences, from_dict, merge, to_dict
from tensorflow_tts.core.yaml_files import parse_assignments, read_yaml
from tensorflow_tts.corpus.settings import load_settings
from tensorflow_tts.store.metadata import read_metadata, write_metadata


@dataclass(frozen=True)
class Inner:
    rate: float = 1.0
    sizes: tuple[int, ...] = (1,)


@dataclass(frozen=True)
class Outer:
    inner: Inner = Inner(sizes=(5,))
    language: str = "en"
    mode: Literal["fast", "slow"] = "fast"
    limit: int | None = None
    on: bool = False
    words: dict[str, str] = field(default_factory=dict)


PLAIN = "inner:\n  rate: 1e-3\nlanguage: no\nlimit: 10\non: true\n"


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode(),
        PLAIN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        ("# Réglages\n" + PLAIN).replace("\n", "\r").encode("cp1252"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("10", "'10'").replace("true", "Yes").encode(),
        b'{"inner.rate": 0.001, "language": "no", "limit": 1e1, "on": true}',
    ],
)
def test_a_config_saved_another_way_gives_the_same_settings(tmp_path, saved):
    (tmp_path / "c.yaml").write_bytes(saved)
    settings = from_dict(Outer, merge({}, read_yaml(tmp_path / "c.yaml")), "c.yaml")
    assert settings == Outer(Inner(0.001, (5,)), "no", limit=10, on=True)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("inner.rat=1", "unknown setting 'inner.rat'. Did you mean 'inner.rate'?"),
        ("rate=1", "Did you mean 'inner.rate'?"),
        ("inner.sizes=[1, 2.5]", "inner.sizes[1] must be a whole number"),
        ("inner.rate=.nan", "inner.rate must be a number"),
        ("limit=true", "limit must be a whole number"),
        ("mode=fsat", "Did you mean 'fast'?"),
        ("inner=3", "inner must be a section"),
    ],
)
def test_a_wrong_setting_is_named(assignment, message):
    with pytest.raises(SettingsError) as caught:
        from_dict(Outer, merge({}, parse_assignments([assignment])), "mine.yaml")
    assert str(caught.value).startswith("mine.yaml: ") and message in str(caught.value)


NUMBER_LIKE = "0011 19_198 1.10 no 1e3 0o7 0x1F +7 -0 1. 12:30 2024-01-01 true True = <<"


@pytest.mark.parametrize("text", NUMBER_LIKE.split())
def test_a_text_setting_keeps_its_text(tmp_path, text):
    config = tmp_path / "c.yaml"
    config.write_text(f"corpus:\n  speaker: {text}\ntext:\n  lexicon:\n    w{text}: {text}\n")
    settings = load_settings(config)
    assert (settings.corpus.speaker, settings.text.lexicon) == (text, {f"w{text}": text})
    overrides = parse_assignments([f"corpus.speaker={text}"])
    assert load_settings(overrides=overrides).corpus.speaker == text


def test_keys_keep_their_text(tmp_path):
    words = ["007", "7", "null", "true", "1", "1.0", "1.00"]
    (tmp_path / "c.yaml").write_text("words:\n" + "".join(f"  {word}: x\n" for word in words))
    assert list(from_dict(Outer, read_yaml(tmp_path / "c.yaml"), "c.yaml").words) == words


@pytest.mark.parametrize("text", ["Ann #2", "Dr: No", "@home", "*", "-,id,text", "a=b"])
def test_punctuation_in_a_set_option_is_text(text):
    assert parse_assignments([f"language={text}"]) == {"language": text}


class Window(enum.Enum):
    HANN = "hann"


class Colour(str, enum.Enum):
    RED = "red"


ANNOTATIONS = [
    (int, "1_000", 1000),
    (int, "0x10", 16),
    (int, "9007199254740993", 2**53 + 1),
    (float, "-.5", -0.5),
    (bool, "False", False),
    (list[int], "[1, 2]", [1, 2]),
    (list, "[1, a]", [1, "a"]),
    (list[str], "[01, 1.10]", ["01", "1.10"]),
    (list[Inner], "[{rate: 2}]", [Inner(2.0)]),
    (Sequence[float], "[1]", (1.0,)),
    (tuple[int, str], "[1, 2]", (1, "2")),
    (set[int], "[2, 1]", {1, 2}),
    (frozenset[str], "[a]", frozenset("a")),
    (dict[int, list[float]], "{1: [2]}", {1: [2.0]}),
    (Mapping[str, Any], "{a: [1]}", {"a": [1]}),
    (dict, "{a: 1}", {"a": 1}),
    (int | str, "3", 3),
    (int | str, "auto", "auto"),
    (int | str, "'3'", "3"),
    (str | float, "3", 3.0),
    (int | float, "1.0", 1.0),
    (int | bool, "true", True),
    (int | list[int] | None, "[3]", [3]),
    (int | str | None, "null", None),
    (Literal["auto"] | int, "3", 3),
    (Optional[Inner], "{rate: 2}", Inner(2.0)),  # noqa: UP045
    (Outer | Inner, "{rate: 2}", Inner(2.0)),
    (Path, "2024", Path("2024")),
    (Window, "hann", Window.HANN),
    (Colour, "red", Colour.RED),
    (Annotated[int, "Hz"], "3", 3),
    (NewType("Hertz", float), "3", 3.0),
    ("list[int]", "[1]", [1]),
]


def extension_settings(kind, text):
    cls = make_dataclass("Extension", [("size", kind)], frozen=True)
    return from_dict(cls, parse_assignments([f"size={text}"]), "mine.yaml", "model")


@pytest.mark.parametrize(("kind", "text", "expected"), ANNOTATIONS, ids=str)
def test_any_ordinary_annotation_is_read_and_stored(tmp_path, kind, text, expected):
    settings = extension_settings(kind, text)
    write_metadata(tmp_path / "c.yaml", "thing", 1, to_dict(settings))
    stored = from_dict(type(settings), read_metadata(tmp_path / "c.yaml", "thing", 1), "c.yaml")
    for found in (settings.size, stored.size):
        assert found == expected and type(found) is type(expected)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (list[int], "[1, x]", "model.size[1] must be a whole number, not 'x'"),
        (list[str], "abc", "model.size must be a list"),
        (tuple[int, int], "[1]", "model.size must be a list of 2 values"),
        (dict[str, int], "{a: x}", "model.size.a must be a whole number"),
        (dict[str, int], "3", "model.size must be a section"),
        (int | str, "[1]", "model.size must be a whole number or text"),
        (int, "True", "model.size must be a whole number, not 'True'"),
        (list[Inner], "[{rat: 1}]", "Did you mean 'model.size[0].rate'?"),
        (Window, "han", "model.size cannot be 'han'. Did you mean 'hann'?"),
        (make_dataclass("Required", [("a", int)]), "{}", "model.size.a is missing"),
        (complex, "1", "complex"),
    ],
    ids=str,
)
def test_a_wrong_value_for_any_annotation_is_named(kind, text, message):
    with pytest.raises(SettingsError) as caught:
        extension_settings(kind, text)
    assert str(caught.value).startswith("mine.yaml: ") and message in str(caught.value)


def test_differences_are_listed_by_dotted_key():
    changed = Outer(Inner(2.0, (5,)), limit=3)
    assert differences(Outer(), changed) == {"inner.rate": (1.0, 2.0), "limit": (None, 3)}
