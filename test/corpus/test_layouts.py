"""The published layouts, as they unpack, and several corpora together."""

import csv
import json
import sys

import pytest
from support.checking import (
    CLEAN,
    LINES,
    TEXTS,
    assert_same,
    kept,
    refusal,
    run,
    skips,
    write_clips,
    write_corpus,
    write_lines,
)
from support.corpora import write_file

from tensorflow_tts.corpus import check


def voices(report):
    return [(clip.id, clip.speaker, clip.text) for clip in report.kept]


def read(folder, layout, **options):
    """Require that detection, from the folder or the one above, agrees with naming the layout."""
    report = run(folder, **options)
    assert voices(run(folder.parent, **options)) == voices(report)
    assert voices(run(folder, layout=layout, **options)) == voices(report)
    return report


@pytest.fixture
def root(tmp_path):
    return tmp_path / "unpacked"


def test_an_unknown_layout_is_refused_with_the_nearest_name(root):
    assert "cannot be 'vtck'. Did you mean 'vctk'?" in refusal(root, layout="vtck")


def test_the_ljspeech_layout_is_read(root):
    write_file(write_corpus(root) / "README", "The clips are in wavs.")
    assert kept(read(root, "ljspeech")) == CLEAN
    assert "no transcripts in the vctk layout" in refusal(root, layout="vctk")


def test_the_mailabs_layout_is_read(root):
    books = root / "en_US/by_book"
    write_corpus(books / "female/judy/one", CLEAN[:1])
    write_corpus(books / "female/judy/two", CLEAN[1:2])
    write_corpus(books / "male/elliot/three", CLEAN[2:3])
    write_lines(books / "male/elliot/three", [LINES[2], LINES[0], "empty|..|.."])
    write_clips(books / "male/elliot/three/wavs", [("empty", "hm")])
    write_file(books / "male/elliot/three/._metadata.csv", b"\0\5\26\7")
    write_corpus(books / "mix/four", CLEAN[2:])
    write_corpus(root / "en_UK/by_book/female/liz/five", CLEAN[3:4])
    report = read(root, "mailabs")
    assert [clip.speaker for clip in report.kept] == ["liz", "judy", "judy", "elliot"]
    reasons = ["audio_missing", "text_no_speech", *["mixed_speakers"] * 4]
    assert [skip.reason for skip in report.skipped] == reasons
    parts = run([books / "female/judy/one", books / "female/judy/two"])
    assert [clip.speaker for clip in parts.kept] == ["judy", "judy"]
    assert_same(books / "mix/four", CLEAN[2:], layout="ljspeech")


@pytest.mark.parametrize("locale", ["fr_FR", "."])
def test_mailabs_without_by_book(root, locale):
    write_corpus(root / locale / "male/gilles/one", CLEAN[:1])
    write_corpus(root / locale / "female/nadine/two", CLEAN[1:2])
    assert [clip.speaker for clip in read(root, "mailabs").kept] == ["nadine", "gilles"]


@pytest.mark.parametrize("whole", [True, False])
def test_nemo_manifests(root, whole):
    write_clips(root / "audio")
    rows = [{"audio_filepath": f"audio/{n}.wav", "duration": 2.5, "text": t} for n, t in CLEAN]
    parts = {"train_manifest.json": rows[:4], "val_manifest.json": rows[4:]}
    for name, part in (parts | {"manifest.json": rows} if whole else parts).items():
        write_lines(root, map(json.dumps, part), name=name)
    write_file(root / "vectors.json", json.dumps({name: [1.0] for name, _ in CLEAN}))
    assert kept(check(root, json=root / "report.json", workers=1)) == CLEAN
    assert_same(root)


@pytest.mark.parametrize("folder", ["filelists", "lists/english"])
@pytest.mark.parametrize("pattern", ["wavs/{}.wav|{}", "DUMMY/{}.wav|{}", "{}|{}"])
def test_a_list_in_a_folder_beside_the_audio(root, monkeypatch, folder, pattern):
    write_clips(root / "wavs")
    path = write_lines(root / folder, [pattern.format(*row) for row in CLEAN], name="train.txt")
    assert_same(path)
    monkeypatch.chdir(root)
    assert_same(f"{folder}/train.txt")


def test_the_libritts_layout_is_read(root):
    expected = []
    for subset, speaker, texts in (("dev-clean", "19", TEXTS[:3]), ("test-other", "26", TEXTS[3:])):
        chapter = root / subset / speaker / "198"
        rows = [(f"{speaker}_198_00000{n}_000000", text) for n, text in enumerate(texts)]
        write_clips(chapter, rows, rate=24000)
        write_lines(chapter, [f"{n}\tRAW\t{t}" for n, t in rows], name=f"{speaker}_198.trans.tsv")
        write_lines(chapter, [f"{n}\t1\t2\t3" for n, _ in rows], name=f"{speaker}_198.book.tsv")
        for name, text in rows[1:]:
            write_file(chapter / f"{name}.normalized.txt", text)
            write_file(chapter / f"{name}.original.txt", "RAW")
        expected += [(name, speaker, text) for name, text in rows]
    write_file(root / "SPEAKERS.txt", ";ID |SEX| SUBSET\n19 | F | dev-clean\n")
    report = read(root, "libritts")
    assert (voices(report), report.skipped) == (expected, [])
    assert voices(run(root / "dev-clean")) == expected[:3]


@pytest.mark.parametrize(
    ("folder", "endings"),
    [("wav48_silence_trimmed", ["_mic1.flac", "_mic2.flac"]), ("wav48", [".wav"])],
)
def test_the_vctk_layout_is_read(root, log, folder, endings):
    names = ["p225_001", "p225_002", "p280_001", "p315_001", "p362_001", "s5_001"]
    for name, text in zip(names, TEXTS, strict=True):
        speaker = name.partition("_")[0]
        if speaker != "p315":
            write_file(root / f"txt/{speaker}/{name}.txt", f"{text}\n")
        for ending in {"p280": endings[:1], "p362": []}.get(speaker, endings):
            write_clips(root / folder / speaker, [(name, text)], ending)
    report = read(root, "vctk")
    assert voices(report) == [(names[n], names[n][:-4], TEXTS[n]) for n in (0, 1, 2, 5)]
    assert all(row.audio.name.endswith(endings[0]) for row, _ in report.clips)
    assert skips(report) == [(1, "p362_001", "audio_missing")]
    assert "p315_001" in log.text


def test_the_thorsten_layout_is_read(root):
    rows = [("0a1b", "Der Zug ist schon weg."), ("9f3c", "Wir gehen heute nicht in die Stadt.")]
    write_clips(root / "wavs", rows)
    for name, part in (("", rows), ("_train", rows[:1]), ("_val", rows[1:])):
        write_lines(root, map("|".join, part), name=f"metadata{name}.csv")
    report = read(root, "thorsten", frontend="characters", language="de")
    assert (kept(report), report.skipped) == (rows, [])


@pytest.mark.parametrize(
    ("name", "folder", "pattern"),
    [
        ("transcript.v.1.4.txt", "kss", "{0}.wav|1 {1}|{1}|x|2.5|It rained in the morning."),
        ("transcript.txt", "", "{0}.wav|{1}|ㅇㅏ|2.5"),
    ],
)
def test_the_kss_layout_is_read(root, name, folder, pattern):
    rows = [("1/1_0000", "아침에 비가 왔다."), ("2/2_0000", "누가 문을 열었니?")]
    write_clips(root / folder, rows)
    write_lines(root, [pattern.format(*row) for row in rows], name=name)
    assert kept(read(root, "kss", frontend="characters")) == [(n[2:], text) for n, text in rows]
    assert "--language ko" in refusal(root)


def test_the_baker_layout_is_read(root):
    rows = [("000001", "今天早上下雨了。"), ("002365", "这是Ｐ图。")]
    write_clips(root / "Wave", rows)
    content = (
        "000001\t今天#1早上#2下雨了#4。\r\n\tjin1 tian1 zao3 shang4 xia4 yu3 le5\r\n"
        "002365\t这是#1Ｐ图#4。\r\n\tzhe4 shi4 P IY1 tu2\r\n"
    )
    write_file(root / "ProsodyLabeling/000001-010000.txt", content)
    write_file(root / "PhoneLabeling/000001.interval", 'File type = "ooTextFile"')
    assert kept(read(root, "baker", frontend="characters", language="zh")) == rows
    assert kept(run(root, frontend="phonemes"))[1] == ("002365", "zhe4 shi4 P IY1 tu2")


def test_the_jsut_layout_is_read(root):
    rows = [("BASIC5000_0001", "今朝は雨でした。"), ("TRAVEL1000_0001", "注意:ドアが開きます。")]
    for name, text in rows:
        subset = root / name[:-5].lower()
        write_clips(subset / "wav", [(name, text)])
        write_lines(subset, [f"{name}:{text}"], name="transcript_utf8.txt")
    assert kept(read(root, "jsut", frontend="characters", language="ja")) == rows


@pytest.mark.parametrize("extra", ["", "sentence_id\t"])
def test_the_common_voice_layout_is_read(root, extra):
    texts = ['"Open the door', 'She said "no" and left.', TEXTS[0]]
    stored = [texts[0], '"She said ""no"" and left."', texts[2]]
    rows = [(f"common_voice_en_{n}", text) for n, text in enumerate([*texts, "Bad."])]
    write_clips(root / "clips", rows, ".mp3")
    header = f"client_id\tpath\t{extra}sentence\tup_votes\tage\tlocale\tsegment"
    lines = [
        f"{'ab'[n % 2] * 128}\t{name}.mp3\t{extra and 'f00d' + chr(9)}{text}\t2\t\ten\t"
        for n, ((name, _), text) in enumerate(zip(rows, [*stored, "Bad."], strict=True))
    ]
    parts = {"validated": lines[:3], "dev": lines[:1], "test": lines[1:2], "train": lines[2:3]}
    for name, part in {**parts, "invalidated": lines[3:], "other": lines[3:]}.items():
        write_lines(root, [header, *part], name=f"{name}.tsv")
    expected = [(name, "ab"[n % 2] * 128, text) for n, (name, text) in enumerate(rows[:3])]
    report = read(root, "commonvoice")
    assert (voices(report), report.skipped) == (expected, [])
    (root / "validated.tsv").unlink()
    assert voices(run(root)) == expected


@pytest.mark.parametrize(
    ("folder", "pattern", "speaker"),
    [
        ("wav", "{0}|{1}", "default"),
        ("wav", "{0}.wav|ann|{1}", "ann"),
        ("takes/june", "{0}.wav|{1}|1 0 20 0 59 2", "default"),
        ("wavs/ann", "{0}|ann|{1}|1 0 20 0 59 2", "ann"),
    ],
)
def test_the_piper_layout_is_read(root, folder, pattern, speaker):
    write_clips(root / folder)
    write_lines(root, [pattern.format(*row) for row in CLEAN])
    assert voices(read(root, "piper")) == [(name, speaker, text) for name, text in CLEAN]


def write_objects(path, rows):
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    elif path.suffix == ".jsonl":
        write_lines(path.parent, map(json.dumps, rows), name=path.name)
    else:
        parquet = pytest.importorskip("pyarrow.parquet")
        parquet.write_table(sys.modules["pyarrow"].Table.from_pylist(rows), path)


@pytest.mark.parametrize(
    ("extension", "audio", "text"),
    [
        ("csv", "file_name", "transcription"),
        ("jsonl", "input_file_name", "sentence"),
        ("parquet", "file_name", "text"),
    ],
)
def test_the_audiofolder_layout_is_read(root, extension, audio, text):
    for split, rows in (("test", CLEAN[:2]), ("train", CLEAN[2:])):
        write_clips(root / split / "data", rows)
        objects = [{"length": 2.5, text: t, audio: f"data/{n}.wav"} for n, t in rows]
        write_objects(root / split / f"metadata.{extension}", objects)
    assert voices(read(root, "audiofolder")) == [(name, "default", t) for name, t in CLEAN]


@pytest.mark.parametrize("names", [("english", "notes"), ("text", "sentence")])
def test_audiofolder_with_an_unclear_text_column(root, names):
    write_clips(root)
    rows = [{"file_name": f"{n}.wav", names[0]: t, names[1]: "Zzz qq."} for n, t in CLEAN]
    write_objects(root / "metadata.csv", rows)
    assert f"file_name, {names[0]}, {names[1]}" in refusal(root)
    assert_same(root, columns=f"text={names[0]}")


def test_a_broken_line_of_json(root):
    write_clips(root)
    lines = [json.dumps({"file_name": f"{name}.wav", "text": text}) for name, text in CLEAN]
    write_lines(root, [*lines, '{"file_name": '], name="metadata.jsonl")
    report = run(root)
    assert (kept(report), skips(report)) == (CLEAN, [(7, "", "row_invalid")])


def test_parquet_without_pyarrow(root, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    write_file(root / "metadata.parquet", b"PAR1")
    assert "pip install pyarrow" in refusal(root)


@pytest.mark.parametrize("name", ["train.zip", "data/train-00000-of-00001.parquet"])
def test_an_archive_is_refused_with_advice(root, name):
    write_file(root / name, b"\0")
    assert "npack" in refusal(root)
    assert "npack" in refusal(root / name)


@pytest.mark.parametrize("pattern", ["wavs/{}.txt", "wavs/{}.lab", "txt/{}.txt"])
def test_a_text_file_for_each_clip(root, pattern):
    write_clips(root / "wavs")
    for (name, text), encoding in zip(CLEAN, ["utf-8", "utf-16", "utf-8-sig"] * 2, strict=True):
        write_file(root / pattern.format(name), text.replace(", ", ",\r\n") + "\r\n", encoding)
    write_file(root / pattern.format("README"), "Recorded in May.")
    assert voices(read(root, "sidecar")) == [(name, "default", text) for name, text in CLEAN]
    (root / "wavs/clip001.wav").unlink()
    write_file(root / pattern.format("clip002"), "A café.", "cp1252")
    report = run(root, encoding="utf-8")
    assert skips(report) == [(1, "clip001", "audio_missing"), (1, "clip002", "bad_encoding")]


def test_text_files_in_a_folder_for_each_speaker(root):
    for speaker, text in zip(("ann", "bob"), TEXTS, strict=False):
        write_clips(root / speaker, [("1", text)])
        write_file(root / speaker / "1.lab", text)
    assert voices(run(root)) == [("ann_1", "ann", TEXTS[0]), ("bob_1", "bob", TEXTS[1])]


def test_lists_under_other_names(root):
    write_clips(root / "wavs")
    write_file(root / "README.txt", "clip000 is the first.")
    write_lines(root, LINES[:4], name="filelists/my_train.txt")
    write_lines(root, LINES[4:], name="filelists/my_val.txt")
    assert_same(root)
    mine = write_lines(root, LINES, name="script.tsv")
    assert "script.tsv" in refusal(root)
    assert_same(mine)


def test_several_corpora_keep_speakers_and_ids_apart(tmp_path):
    folders = [write_corpus(tmp_path / name, CLEAN[:2]) for name in ("a/set", "b/set", "c", "d")]
    for folder in folders[2:]:
        write_lines(folder, [f"{name}|0|{text}" for name, text in CLEAN[:2]])
    report = run([*folders, folders[0]])
    assert [clip.speaker for clip in report.kept][::2] == ["a_set", "b_set", "c/0", "d/0"]
    assert (len({clip.id for clip in report.kept}), report.skipped) == (8, [])


def test_choosing_a_speaker_and_a_limit(corpus):
    assert voices(run(corpus, speaker="me", limit=1)) == [(CLEAN[0][0], "me", TEXTS[0])]
    write_lines(corpus, [f"{n}|{'ann' if n < 'clip003' else 'bob'}|{t}" for n, t in CLEAN])
    assert kept(run(corpus, speaker="bob", limit=2)) == CLEAN[3:5]
    assert "Did you mean 'ann'" in refusal(corpus, speaker="anne")


def test_linked_folders(corpus, tmp_path):
    (corpus / "wavs").rename(tmp_path / "store")
    try:
        (corpus / "wavs").symlink_to(tmp_path / "store", target_is_directory=True)
        (corpus / "up").symlink_to(tmp_path, target_is_directory=True)
    except OSError:
        pytest.skip("links cannot be made here")
    assert_same(corpus)
