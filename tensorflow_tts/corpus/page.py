"""The report as one self-contained web page."""

import base64
import difflib
import html
import itertools
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from pathlib import Path

from tensorflow_tts.audio.reading import AudioError, read_audio
from tensorflow_tts.audio.writing import html_player
from tensorflow_tts.core.outputs import write_output
from tensorflow_tts.corpus.entries import printable
from tensorflow_tts.corpus.overview import by_reason, describe_symbols, rare_symbols
from tensorflow_tts.corpus.report import Report
from tensorflow_tts.corpus.rows import Row
from tensorflow_tts.corpus.suspects import NOISY_DB, Suspect
from tensorflow_tts.corpus.verdict import duration

# Together these hold a page to about 13 MB, whatever the corpus.
MAX_CLIPS = 18
_CLIP_SECONDS = 15
_CLIP_RATE = 16_000
_MAX_TABLE_ROWS = 200
_MAX_CELL, _MAX_TEXT = 500, 2000

_AUDIBLE = ("text_too_long_for_audio", "text_too_short_for_audio", "text_empty", "text_no_speech")


def write_page(report: Report, path: Path) -> None:
    """Write the page. It has no scripts, and loads nothing from elsewhere."""
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    write_output(
        path, printable(string.Template(template).substitute(body="\n".join(_body(report))))
    )


def _body(report: Report) -> Iterator[str]:
    from tensorflow_tts.corpus import plots  # matplotlib is slow to import.

    seconds = [facts.seconds for _, facts in report.clips]
    speakers, suspects = report.speakers(), report.suspects
    totals = {
        "Audio": duration(sum(seconds)),
        "Clips kept": f"{len(seconds):,}",
        "Rows skipped": f"{len(report.skipped):,}",
        "Speakers": f"{len(speakers):,}",
        "Lengths": f"{min(seconds):.1f} to {max(seconds):.1f} s",
    }
    cells = (f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in totals.items())
    yield f'<p class="verdict {report.grade}">{html.escape(report.verdict)}</p>'
    yield f'<dl class="totals">{"".join(cells)}</dl>'
    for finding in report.findings:
        yield (
            f'<div class="finding {finding.grade}"><strong>{finding.topic}</strong>'
            f'<span class="grade">{finding.grade}</span><p>{html.escape(finding.text)}</p></div>'
        )
    yield from (f'<p class="warning">{html.escape(warning)}</p>' for warning in report.warnings)

    yield from _suspect_clips(report, suspects)
    suspect_ids = {suspect.id for suspect in suspects}
    points = [
        (facts.speech_seconds, facts.sounds, row.id in suspect_ids) for row, facts in report.clips
    ]
    yield '<h2>The clips</h2><div class="plots">'
    yield _figure(plots.plot_lengths(seconds), "The lengths of the kept clips.")
    yield _figure(
        plots.plot_pace(points),
        "Clips that match their text lie along a line. Suspect ones are orange.",
    )
    levels = [clip.level_db for clip in report.acoustics.values()]
    snrs = [clip.snr_db for clip in report.acoustics.values()]
    yield _figure(
        plots.plot_series(levels, "speech level in dB"),
        "Loudness, in the order of the rows. A step shows where the setup changed.",
    )
    yield _figure(
        plots.plot_series(snrs, "speech over background in dB", least=NOISY_DB),
        "Higher is cleaner. Under the dashed line, the background is plain to hear.",
    )
    yield "</div>"

    if report.skipped:
        yield "<h2>Skipped rows</h2>"
    for reason, group in by_reason(report.skipped).items():
        rows = [(f"{skip.file}, line {skip.line}", skip.id, skip.detail) for skip in group]
        state = " open" if len(group) <= 10 else ""
        yield f"<details{state}><summary><code>{reason}</code>: {len(group):,}</summary>"
        yield _table(("Where", "Id", "Why"), rows) + "</details>"

    yield "<h2>Speakers</h2>"
    rows = [(name, f"{len(clips):,}", duration(sum(clips))) for name, clips in speakers.items()]
    yield _table(("Speaker", "Clips", "Audio"), rows)
    if rare := rare_symbols(report.clips):
        yield "<h2>Rare symbols</h2><p>These are in too few clips to be learned well: "
        yield html.escape(describe_symbols(rare, _MAX_TABLE_ROWS)) + ".</p>"
    yield "<h2>How the corpus was read</h2>"
    yield f"<ul>{''.join(f'<li>{html.escape(notice)}</li>' for notice in report.notices)}</ul>"


def _suspect_clips(report: Report, suspects: list[Suspect]) -> Iterator[str]:
    skipped = [
        (report.rejected[skip.file, skip.line], f"Skipped: {skip.detail}")
        for skip in report.skipped
        if skip.reason in _AUDIBLE
    ]
    rows = {row.id: row for row, _ in report.clips}
    kept = [(rows[suspect.id], f"Kept: {suspect.detail}.") for suspect in suspects]
    if not skipped and not kept:
        return
    yield "<h2>Suspect clips</h2>"
    # Alternate skipped and kept clips, so that many of one kind do not hide the other.
    turns = list(filter(None, itertools.chain.from_iterable(itertools.zip_longest(skipped, kept))))
    for row, cause in turns[:MAX_CLIPS]:
        hearing = report.hearings.get(row.id)
        yield (
            f"<article><div><h3>{_cell(row.id)}</h3><p>{_cell(cause)}</p>"
            f"{_texts(row.text, hearing.text if hearing else None)}</div>"
            f"<div>{_sound(row)}</div></article>"
        )
    yield f"<p><small>Each clip is shown up to its first {_CLIP_SECONDS} seconds.</small></p>"
    if rest := turns[MAX_CLIPS:]:
        heard = {name: hearing.text for name, hearing in report.hearings.items()}
        cells = [(row.id, cause, row.text, heard.get(row.id, "")) for row, cause in rest]
        yield f"<details><summary>{len(rest):,} more, without their audio</summary>"
        yield _table(("Id", "Why", "Written", "Heard" if heard else ""), cells) + "</details>"


def _texts(written: str, heard: str | None) -> str:
    """Show a transcript beside what was heard, with the words that differ marked."""
    shown = {"Written": _cell(written)}
    if heard is not None:
        ours, theirs = _marked([text[:_MAX_TEXT].split() for text in (written, heard)])
        shown = {"Written": ours, "Heard": theirs or "(nothing)"}
    items = (f'<dt>{name}</dt><dd dir="auto">{text}</dd>' for name, text in shown.items())
    return f"<dl>{''.join(items)}</dl>"


def _marked(sides: list[list[str]]) -> list[str]:
    first, second = ([re.sub(r"\W", "", word.casefold()) for word in side] for side in sides)
    marked: list[list[str]] = [[], []]
    for kind, a, a_end, b, b_end in difflib.SequenceMatcher(None, first, second).get_opcodes():
        for parts, words in zip(marked, (sides[0][a:a_end], sides[1][b:b_end]), strict=True):
            if text := html.escape(" ".join(words)):
                parts.append(text if kind == "equal" else f"<mark>{text}</mark>")
    return [" ".join(parts) for parts in marked]


def _sound(row: Row) -> str:
    """Return a clip's spectrogram and a player."""
    from tensorflow_tts.corpus.plots import plot_spectrogram

    try:
        audio = read_audio(row.audio, _CLIP_RATE, max_seconds=120)[: _CLIP_SECONDS * _CLIP_RATE]
    except AudioError as error:
        return error.reason
    image = base64.b64encode(plot_spectrogram(audio, _CLIP_RATE)).decode()
    caption = f"0 to {_CLIP_RATE // 2000} kHz, over {len(audio) / _CLIP_RATE:.1f} seconds"
    return (
        f'<img alt="Spectrogram" src="data:image/jpeg;base64,{image}"><small>{caption}</small>'
        + html_player(audio, _CLIP_RATE)
    )


def _figure(svg: str, caption: str) -> str:
    return f"<figure>{svg}<figcaption>{caption}</figcaption></figure>"


def _table(header: Iterable[str], rows: Sequence[Iterable[str]]) -> str:
    lines = ["<table><tr>", *(f"<th>{name}</th>" for name in header), "</tr>"]
    for row in rows[:_MAX_TABLE_ROWS]:
        lines += ["<tr>", *(f'<td dir="auto">{_cell(value)}</td>' for value in row), "</tr>\n"]
    lines.append("</table>")
    if len(rows) > _MAX_TABLE_ROWS:
        lines.append(f"<p><small>And {len(rows) - _MAX_TABLE_ROWS:,} more.</small></p>")
    return "".join(lines)


def _cell(value: str) -> str:
    return html.escape(value[:_MAX_CELL] + "…" * (len(value) > _MAX_CELL))
