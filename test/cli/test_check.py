"""The `check` command, and the files that it writes."""

import base64
import html.parser
import io
import json
import subprocess
import sys

import pytest
import soundfile
from support.checking import CLEAN, LINES, write_corpus, write_lines
from support.corpora import RATE, make_corpus, speech, write_audio, write_file

from tensorflow_tts.cli.main import main
from tensorflow_tts.corpus import check
from tensorflow_tts.corpus.page import MAX_CLIPS


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_summary_is_printed_and_the_json_written(corpus, tmp_path, capsys):
    metadata = write_lines(corpus, [*LINES, "gone1|Not here.|Not here."])
    before = contents(corpus)
    assert main(["check", str(corpus), "--json", str(tmp_path / "out/report.json")]) == 0
    printed = capsys.readouterr().out
    assert "7 read, 6 kept, 1 skipped" in printed
    assert "audio_missing: 1" in printed
    assert json.loads((tmp_path / "out/report.json").read_bytes()) == {
        "kept": [
            {"id": name, "speaker": "default", "text": text, "seconds": len(speech(text)) / RATE}
            for name, text in CLEAN
        ],
        "skipped": [{"file": str(metadata), "line": 7, "id": "gone1", "reason": "audio_missing"}],
        "suspects": [],
    }
    assert contents(corpus) == before


def test_page_is_self_contained_and_text_stays_text(corpus, tmp_path):
    text = "<script>alert(1)</script> $body & so on"
    write_lines(corpus, ["id|speaker|text", *(f"{n}|<b>me|{t}" for n, t in CLEAN[1:])])
    with (corpus / "metadata.csv").open("a") as file:
        file.write(f"clip000|<b>me|{text * 9}\n<img src=x>|<b>me|Gone.\n")
    check(corpus, html=tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert "svg" in page.tags
    assert not page.tags & {"script", "b"}
    assert text in page.text
    assert "<img src=x>" in page.text
    image, source = (source for source in page.sources if source.startswith("data:"))
    assert image.startswith("data:image/jpeg;")
    audio, rate = soundfile.read(io.BytesIO(base64.b64decode(source.partition(",")[2])))
    assert len(audio) / rate == pytest.approx(len(speech(CLEAN[0][1])) / RATE, abs=0.01)


def test_page_embeds_a_bounded_number_of_clips(tmp_path):
    make_corpus(tmp_path, ["Yes."] * 25)
    for path in (tmp_path / "wavs").iterdir():
        write_audio(path, (speech("Yes.") * 20).clip(-1, 1))
    assert len(check(tmp_path, html=tmp_path / "report.html").suspects) == 25
    assert len(Page(tmp_path / "report.html").sources) == 2 * MAX_CLIPS


def test_options_win_over_set_and_config(corpus, tmp_path, capsys):
    config = write_file(tmp_path / "c.yaml", "corpus:\r\n  limit: 5  # café\r\n", "utf-16-le")
    for extra, rows in (([], 5), (["--set", "corpus.limit=4"], 4), (["--limit", "3"], 3)):
        assert main(["check", str(corpus), "--config", str(config), *extra]) == 0
        assert f" {rows} read" in capsys.readouterr().out


def test_a_lexicon_changes_which_rows_are_kept(tmp_path, capsys):
    write_corpus(tmp_path, [("a", "Vision")])
    lexicon = write_file(tmp_path / "words.dict", "vision B OY1\ndr. D AA1 K\n")
    assert main(["check", str(tmp_path), "--lexicon", str(lexicon)]) == 0
    assert "'OY1'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "does not exist"),
        ([".", "--layout", "vtck"], "Did you mean 'vctk'"),
        ([".", "--set", "corpus.max_second=3"], "corpus.max_seconds"),
        ([".", "--set", "limit"], "such as corpus.max_seconds=20"),
        ([".", "--set", "features.bands=900"], "would be empty"),
        ([".", "--set", "speaker_embeddings=v.json", "--json", "o"], "no embedding for default"),
        ([".", "--set", "speaker_embeddings=v.json", "--json", "v.json"], "would overwrite"),
        ([".", "--set", "speaker_embeddings=gone", "--json", "v.json"], "gone is not a file"),
        ([".", "--limit", "0"], "above zero"),
        ([".", "--config", "big.yaml"], "limit of 262,144 bytes"),
        ([".", "--set", "corpus.max_seconds=0.2", "--json", "out.json"], "too_long: 6"),
        ([".", "--json", "metadata.csv"], "would overwrite"),
        ([".", "--html", "wavs/clip000.wav"], "would overwrite"),
        ([".", "--html", "wavs"], "is a folder"),
        ([".", "--html", "out", "--json", "out"], "its own file"),
    ],
)
def test_faults_exit_with_a_message_and_write_nothing(
    corpus, monkeypatch, capsys, arguments, words
):
    write_file(corpus / "big.yaml", "# padding\n" * 30_000)
    write_file(corpus / "v.json", '{"ann": [1, 2]}')
    before = contents(corpus)
    monkeypatch.chdir(corpus)
    assert main(["check", *arguments]) == 2
    printed = capsys.readouterr()
    assert words in printed.err
    assert not printed.out
    assert contents(corpus) == before


def test_only_speakers_with_something_to_say_need_an_embedding(corpus, tmp_path):
    rows = [f"{name}|ann|{text}" for name, text in CLEAN[1:]]
    write_lines(corpus, ["id|speaker|text", "clip000|bob|...", *rows])
    vectors = write_file(tmp_path / "v.json", '{"ann": [1, 2]}')
    assert len(check(corpus, overrides={"speaker_embeddings": vectors}).kept) == 5


@pytest.mark.parametrize("command", [["check"], ["preprocess", "d\xfcmp"]])
def test_a_narrow_console_shows_any_name(corpus, command, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.chdir(corpus.parent)
    assert main([command[0], "corpus", *command[1:], "--speaker", "J\xfcrgen"]) == 0
    assert rb"\xfc" in console.buffer.getvalue()


def test_the_number_of_workers_changes_nothing(tmp_path):
    make_corpus(tmp_path, 70)
    write_file(tmp_path / "wavs/clip040.wav", b"")
    assert check(tmp_path, workers=2) == check(tmp_path, workers=1)


def test_neither_tensorflow_nor_librosa_is_imported(corpus, tmp_path):
    script = (
        "import sys; from tensorflow_tts.cli.main import main; assert main(sys.argv[1:]) == 0;"
        "assert not {'tensorflow', 'keras', 'librosa', 'matplotlib', 'av'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "check", corpus, "--json", tmp_path / "r.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
