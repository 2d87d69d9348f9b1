import re
import subprocess
import sys

import pytest
import yaml as pyyaml
from hypothesis import example, given
from hypothesis import strategies as st

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.yaml_files import (
    MAX_CONFIG_BYTES,
    parse_assignments,
    read_yaml,
    write_yaml,
)
from tensorflow_tts.legacy.documents import read_old_yaml

NUMBER_LIKE = "1e3 1E+3 1_0e3 0o7 007 08 0_9 0x1f -0 +1 -.5 .5e3 ._ -_ 1:30 2024-02-30 .inf"
KEYWORDS = "no y N on null ~ true tRue True"
SIGNS = "<< = ? ?a a? : :a a: - -a # a#b & * ! | > % @ ` --- ... , [ { ' \" \\"
AMBIGUOUS = f"{NUMBER_LIKE} {KEYWORDS} {SIGNS}".split()
TEXTS = (
    st.sampled_from([*AMBIGUOUS, "", " ", "a:\xa0b", "\x85", "\u2028", "a\n b " * 40, "é " * 99])
    | st.text("0179._+-eEoxb:", max_size=5)
    | st.text()
)
SCALARS = TEXTS | st.integers() | st.floats(allow_nan=False) | st.booleans() | st.none()
DOCUMENTS = st.dictionaries(
    TEXTS, SCALARS | st.lists(SCALARS) | st.dictionaries(TEXTS, SCALARS), max_size=4
)
EVERY_AMBIGUITY = {
    "list": AMBIGUOUS,
    "section": {text: text for text in AMBIGUOUS},
    "numbers": [1e-5, 1e22, -0.0, 0, -3],
    **{text: text for text in AMBIGUOUS},
}


class FirstReleaseDumper(pyyaml.SafeDumper):
    """How the first release of format 1 wrote YAML: as version 1.1, and with `1e3` quoted."""

    def represent_text(self, text):
        style = None if text.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


FirstReleaseDumper.add_representer(str, FirstReleaseDumper.represent_text)
FirstReleaseDumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)


@example(data=EVERY_AMBIGUITY)
@given(data=DOCUMENTS)
def test_metadata_stored_as_yaml_1_1_reads_back_the_same(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "old.yaml"
    options = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
    path.write_text(pyyaml.dump(data, Dumper=FirstReleaseDumper, **options), "utf-8")
    assert read_yaml(path, stored=True) == data


@example(data=EVERY_AMBIGUITY)
@given(data=DOCUMENTS)
def test_what_is_written_means_the_same_in_both_yaml_versions(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "new.yaml"
    write_yaml(path, data)
    stored = read_yaml(path, stored=True)
    assert list(stored.items()) == list(data.items())
    assert read_old_yaml(path) == pyyaml.safe_load(path.read_bytes()) == data


def test_a_stored_override_keeps_its_text(tmp_path):
    texts = ["0011", "1.10", "1e3", ".5e3", "+2", "True"]
    write_yaml(tmp_path / "c.yaml", parse_assignments(f"{text}={text}" for text in texts))
    assert [str(value) for value in read_yaml(tmp_path / "c.yaml").values()] == texts


def test_an_old_config_is_yaml_1_1(tmp_path):
    text = "a: 1\nb: [no, On, 010, 22_050, 1:30, 1e-6, 1.0e-6, 0o7, n, ~]\n"
    text += "c: &c {d: 1}\ne: {<<: *c}\na: 2\n"
    (tmp_path / "old.yml").write_text(text)
    assert read_old_yaml(tmp_path / "old.yml") == pyyaml.safe_load(text)


def test_the_published_old_configs_read_as_pyyaml_reads_them(shared):
    paths = [path for path in (shared / "legacy").rglob("*.yml") if "!!" not in path.read_text()]
    assert len(paths) > 10
    for path in paths:
        assert read_old_yaml(path) == pyyaml.safe_load(path.read_text()), path


def test_anchors_and_merge_keys_work(tmp_path):
    (tmp_path / "c.yaml").write_text("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n")
    assert read_yaml(tmp_path / "c.yaml")["b"] == {"x": 1, "y": 3}


def test_changing_what_was_read_does_not_change_the_next_read(tmp_path):
    (tmp_path / "c.yaml").write_text("a: [1]\n")
    read_yaml(tmp_path / "c.yaml")["a"].append(2)
    assert read_yaml(tmp_path / "c.yaml") == {"a": [1]}


def doubling(line):
    return "a0: &a0 {x: 1}\n" + "".join(line.format(n + 1, n) for n in range(60))


UNSAFE = {
    "code": ("a: !!python/object/apply:os.getcwd []\n", "line 1"),
    "endless": ("a: &a [*a, *a]\n", "too many values"),
    "doubling lists": (doubling("a{0}: &a{0} [*a{1}, *a{1}]\n"), "too many values"),
    "doubling merges": (doubling("a{0}: &a{0} {{<<: [*a{1}, *a{1}]}}\n"), "too many values"),
    "repeated text": (f"a: &a {'x' * 9000}\nb: [{'*a, ' * 200}]", "too many values"),
    "deep": ("a: " + "{a: " * 600, "plain YAML"),
    "list as key": ("[[a]]: 1\n", "plain YAML"),
    "list": ("- a\n", "`key: value`"),
    "large": ("#" * (MAX_CONFIG_BYTES + 1), "limit"),
    "tab": ("a:\n\tb: 1\n", "line 2: .* indented with spaces"),
    "code fence": ("```yaml\na: 1\n```\n", "line 1: .* plain YAML"),
}


@pytest.mark.parametrize("read", [read_yaml, read_old_yaml])
@pytest.mark.parametrize(("text", "message"), UNSAFE.values(), ids=UNSAFE)
def test_yaml_that_is_not_plain_settings_is_refused(tmp_path, read, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "c.yaml")


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "c.yaml").write_text("a: 1\nb: 2\na: 3\n")
    with pytest.raises(InputError, match='line 3: found duplicate key "a"'):
        read_yaml(tmp_path / "c.yaml")


def test_speaking_with_an_export_imports_no_parser_decoder_or_plots():
    script = (
        "import sys; from tensorflow_tts import Voice; Voice.load().synthesize('Hi.');"
        "assert not {'ruamel', 'yaml', 'av', 'matplotlib', 'loky'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
