"""The three old commands, with their old flags."""

import json
import shutil

import numpy as np
import pytest
from support.corpora import speech, write_audio, write_file

from tensorflow_tts.core.console import run_command
from tensorflow_tts.core.files import reading
from tensorflow_tts.legacy.commands import normalize_main, preprocess_main, statistics_main
from tensorflow_tts.store.dump import Dump

CONFIG = "sampling_rate: 22050\nfft_size: 1024\nhop_size: 256\nnum_mels: 80\nwin_length: null\n"


def flags(root, out, config, *more):
    return list(map(str, ["--rootdir", root, "--outdir", out, "--config", config, *more]))


def assert_like(folder, old, pattern, tolerance):
    paths = sorted(path.relative_to(old) for path in old.glob(pattern))
    assert paths and paths == sorted(path.relative_to(folder) for path in folder.glob(pattern))
    for path in paths:
        np.testing.assert_allclose(np.load(folder / path), np.load(old / path), 0, tolerance)


def test_preprocess_reproduces_the_old_dump(shared, tmp_path):
    corpus, ours, old = tmp_path / "corpus", tmp_path / "dump", shared / "legacy" / "dump"
    rows = (shared / "legacy" / "dump_metadata.csv").read_text()
    write_file(corpus / "metadata.csv", rows)
    for name in (f"wavs/{row.split('|')[0]}.wav" for row in rows.splitlines()):
        write_file(corpus / name, (shared / "data" / "ljspeech_32" / name).read_bytes())
    words = flags(corpus, ours, shared / "legacy" / "dump_config.yml", "--n_cpus", 1)
    assert preprocess_main([*words, "--dataset", "ljspeech"]) == 0

    assert_like(ours, old, "*/*-feats/*", 1e-3)
    assert_like(ours, old, "stats.npy", 1e-3)
    assert_like(ours, old, "*/ids/*", 0)
    assert_like(ours, old, "*/wavs/*", 0)
    mappers = (json.loads((each / "ljspeech_mapper.json").read_text()) for each in (ours, old))
    assert next(mappers) == next(mappers)


def test_statistics_and_normalised_mels_equal_the_old_ones(shared, tmp_path):
    old, config = shared / "legacy" / "dump", shared / "legacy" / "dump_config.yml"
    dump = shutil.copytree(old, tmp_path / "d", ignore=shutil.ignore_patterns("stats*", "norm-*"))
    assert normalize_main(flags(dump, dump, config)) == 2
    assert statistics_main(flags(dump, dump, config)) == 0
    assert normalize_main(flags(dump, dump, config)) == 0
    assert_like(dump, old, "stats*.npy", 1e-3)
    assert_like(dump, old, "*/norm-feats/*", 1e-4)


@pytest.mark.parametrize("command", [normalize_main, statistics_main])
def test_a_dump_that_a_run_reads_is_not_rewritten(command, shared, tmp_path, capsys):
    old, config = shared / "legacy" / "dump", shared / "legacy" / "dump_config.yml"
    with reading(tmp_path):
        assert command(flags(old, tmp_path, config)) == 2
    assert "A run is training on" in capsys.readouterr().err and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("dataset", "index", "row", "ending", "speakers"),
    [
        ("libritts", "train.txt", "{0}|HH AH0 SIL L OW1 SIL|{1}", "@OW1 @END", ("ann", "bob")),
        ("synpaflex", "synpaflex.txt", "{1}_1|Où est le señor?", "ñ o r ? <end>", ("synpaflex",)),
        ("ljspeechu", "filelist.txt", "{0}|{{HH AH0 L OW1}}.", "@OW1 . <end>", ("ljspeechu",)),
    ],
)
def test_the_old_indexes_are_read(dataset, index, row, ending, speakers, tmp_path):
    lines = []
    for name in ("ann", "bob"):
        write_audio(tmp_path / "corpus" / f"wavs/{name}_1.wav", speech("Hello there."))
        lines.append(row.format(f"wavs/{name}_1.wav", name))
    write_file(tmp_path / "corpus" / index, "\n".join(lines))
    words = flags(tmp_path / "corpus", tmp_path / "dump", write_file(tmp_path / "c.yml", CONFIG))
    assert preprocess_main([*words, "--dataset", dataset, "--n_cpus", "1"]) == 0

    dump = Dump.open(tmp_path / "dump")
    tokens = " ".join(dump.info.symbols[each] for each in dump.load(dump.clips[0], "ids"))
    assert tokens.endswith(ending) and dump.info.speakers == speakers


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (CONFIG + "window: hamming", "window cannot be 'hamming'"),
        (CONFIG.replace("256", "2048"), "must not decrease"),
        ("sampling_rate: 22050", "fft_size is missing"),
        ("a: !!python/object/apply:os.getcwd []", "never loaded"),
        (CONFIG, "absent"),
    ],
)
def test_mistakes_get_one_line(config, message, tmp_path, capsys):
    path = write_file(tmp_path / "config.yml", config)
    assert preprocess_main(flags(tmp_path / "absent", tmp_path / "dump", path)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not (tmp_path / "dump").exists()


def test_a_fault_of_the_file_system_gets_its_path_and_advice(tmp_path, capsys):
    folder = tmp_path / "absent" / "dump"
    assert run_command(folder.mkdir) == 2
    message = capsys.readouterr().err
    assert message.startswith(f"error: {folder}: ") and "Check the path" in message
