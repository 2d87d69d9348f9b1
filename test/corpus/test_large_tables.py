"""Tables that are longer than the part from which their form is worked out."""

import tracemalloc

import pytest
from support.checking import CLEAN, kept, run, skips, write_clips, write_lines


def write_common_voice(folder, rows, width):
    """Write many rows of other speakers, and then those of `ann`, who alone has audio."""
    write_clips(folder / "clips")
    with (folder / "validated.tsv").open("w", encoding="utf-8") as file:
        file.write("client_id\tpath\tsentence\tup_votes\n")
        file.write(f"ann\t{CLEAN[0][0]}.mp3\t{CLEAN[0][1]}\t2\n")
        for n in range(rows):
            file.write(f"{n:0128x}\tother{n}.mp3\t{'Señor said so. ' * (width // 16)}\t2\n")
        file.writelines(f"ann\t{name}.mp3\t{text}\t2\n" for name, text in CLEAN[1:])


@pytest.mark.slow
def test_a_table_of_300_megabytes_is_read(tmp_path):
    write_common_voice(tmp_path, rows=280_000, width=1000)
    assert (tmp_path / "validated.tsv").stat().st_size > 300e6
    assert kept(run(tmp_path, speaker="ann")) == CLEAN
    assert kept(run(tmp_path, limit=1)) == CLEAN[:1]


@pytest.mark.parametrize(("options", "count"), [({"speaker": "ann"}, 6), ({"limit": 1}, 1)])
def test_rows_that_are_not_selected_take_no_memory(tmp_path, monkeypatch, options, count):
    for name in ("tables.HEAD_ROWS", "transcripts._DETECTION_BYTES"):
        monkeypatch.setattr(f"tensorflow_tts.corpus.{name}", 100, raising=False)
    write_common_voice(tmp_path, rows=1, width=2000)
    run(tmp_path, **options)  # Loads the dictionary and the detectors.
    write_common_voice(tmp_path, rows=12_000, width=2000)
    tracemalloc.start()
    try:
        report = run(tmp_path, **options)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept(report) == CLEAN[:count]
    assert peak < (tmp_path / "validated.tsv").stat().st_size / 2


@pytest.mark.parametrize("options", [{"speaker": "ann"}, {"limit": 3}])
def test_a_selected_row_does_not_take_the_audio_of_another(tmp_path, options):
    write_clips(tmp_path / "wavs/ann", CLEAN[:2])
    write_clips(tmp_path / "wavs/bob", CLEAN[2:4])
    rows = [f"{name}|ann|{text}" for name, text in CLEAN[:3]]
    write_lines(tmp_path, rows + [f"{name}|bob|{text}" for name, text in (CLEAN[3], CLEAN[2])])
    assert skips(run(tmp_path, **options)) == [(3, CLEAN[2][0], "audio_missing")]
