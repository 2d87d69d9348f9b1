from dataclasses import dataclass, field
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorflow_tts.core.errors import InputError, SettingsError
from tensorflow_tts.core.settings import differences, from_dict, merge, to_dict
from tensorflow_tts.core.stored import read_metadata, write_metadata
from tensorflow_tts.core.yaml_files import MAX_CONFIG_BYTES, parse_assignments, read_yaml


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
        PLAIN.replace("  ", "\t").replace(": ", ":\t").encode("utf-16-le"),
        PLAIN.replace(" ", "\xa0").replace("limit", "limit\xa0").encode(),
        f"```yaml\n{PLAIN}```\n".encode(),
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", "line 3: 'a' is given twice"),
        ("a: !!python/object/apply:os.getcwd []\n", "line 1"),
        ("a: &a [*a, *a]\n", "too many values"),
        ("a: " + "[" * 2000, "plain YAML"),
        ("- a\n", "`key: value`"),
        ("#" * (MAX_CONFIG_BYTES + 1), "limit"),
    ],
    ids=["repeat", "code", "endless", "deep", "list", "large"],
)
def test_yaml_that_is_not_plain_settings_is_refused(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_yaml(tmp_path / "c.yaml")


TRICKY = st.sampled_from(["no", "1e3", "007", "null", "~", "true", "<<", "=", "a:\xa0b", "\x85"])


@given(st.dictionaries(TRICKY | st.text(), TRICKY | st.text(), max_size=5))
def test_stored_metadata_comes_back_as_it_was(tmp_path_factory, words):
    path, settings = tmp_path_factory.getbasetemp() / "stored.yaml", Outer(words=words)
    write_metadata(path, "thing", 1, to_dict(settings))
    assert from_dict(Outer, read_metadata(path, "thing", 1), "") == settings


def test_differences_are_listed_by_dotted_key():
    changed = Outer(Inner(2.0, (5,)), limit=3)
    assert differences(Outer(), changed) == {"inner.rate": (1.0, 2.0), "limit": (None, 3)}
