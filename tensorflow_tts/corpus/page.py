"""The report as one self-contained web page."""

import html
import itertools
import string
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from pathlib import Path

from tensorflow_tts.audio.reading import AudioError, read_audio
from tensorflow_tts.audio.writing import html_player
from tensorflow_tts.core.outputs import write_output
from tensorflow_tts.corpus.entries import printable
from tensorflow_tts.corpus.overview import by_reason, describe_symbols, rare_symbols
from tensorflow_tts.corpus.report import Report, duration
from tensorflow_tts.corpus.rows import Row

# Together these hold a page to about 12 MB, whatever the corpus.
MAX_CLIPS = 18
_CLIP_SECONDS = 15
_CLIP_RATE = 16_000
_MAX_TABLE_ROWS = 200
_MAX_CELL = 500

_AUDIBLE = ("text_too_long_for_audio", "text_too_short_for_audio", "text_empty", "text_no_speech")


class _Markup(str):
    """HTML of our own making. Every other string is escaped on its way into the page."""


def write_page(report: Report, path: Path) -> None:
    """Write the page. It has no scripts, and loads nothing from elsewhere."""
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    write_output(
        path, printable(string.Template(template).substitute(body="\n".join(_body(report))))
    )


def _body(report: Report) -> Iterator[str]:
    from tensorflow_tts.corpus import plots  # matplotlib is slow to import.

    seconds = [facts.seconds for _, facts in report.clips]
    speakers, suspects = report.speakers(), report.suspects()
    totals = {
        "Audio": duration(sum(seconds)),
        "Clips kept": f"{len(seconds):,}",
        "Rows skipped": f"{len(report.skipped):,}",
        "Speakers": f"{len(speakers):,}",
        "Lengths": f"{min(seconds):.1f} to {max(seconds):.1f} s",
    }
    cells = (f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in totals.items())
    yield f"<dl>{''.join(cells)}</dl>"
    yield from (f'<p class="warning">{html.escape(warning)}</p>' for warning in report.warnings)

    suspect_ids = {row.id for row, _ in suspects}
    points = [
        (facts.speech_seconds, facts.sounds, row.id in suspect_ids) for row, facts in report.clips
    ]
    yield '<h2>Lengths</h2><div class="plots">'
    yield _figure(plots.plot_lengths(seconds), "The lengths of the kept clips.")
    yield _figure(
        plots.plot_pace(points),
        "Clips that match their text lie along a line. Suspect ones are orange.",
    )
    yield "</div>"

    yield from _suspect_clips(report, suspects)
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


def _suspect_clips(report: Report, suspects: list[tuple[Row, str]]) -> Iterator[str]:
    skipped = [
        (report.rejected[skip.file, skip.line], f"Skipped: {skip.reason}")
        for skip in report.skipped
        if skip.reason in _AUDIBLE
    ]
    kept = [(row, f"Kept: {cause}") for row, cause in suspects]
    # Alternate skipped and kept clips, so that many of one kind do not hide the other.
    turns = filter(None, itertools.chain.from_iterable(itertools.zip_longest(skipped, kept)))
    rows = [
        (row.id, cause, row.text, _player(row.audio))
        for row, cause in itertools.islice(turns, MAX_CLIPS)
    ]
    yield "<h2>Suspect clips</h2>"
    if not rows:
        yield "<p>No clip stands out.</p>"
        return
    yield _table(("Id", "Why", "Transcript", "Listen"), rows)
    yield (
        f"<p><small>{len(rows)} of {len(skipped) + len(kept):,} are shown, "
        f"each up to its first {_CLIP_SECONDS} seconds.</small></p>"
    )


def _player(path: Path) -> str:
    try:
        audio = read_audio(path, _CLIP_RATE, max_seconds=120)[: _CLIP_SECONDS * _CLIP_RATE]
    except AudioError as error:
        return error.reason
    return _Markup(html_player(audio, _CLIP_RATE))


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
    if isinstance(value, _Markup):
        return value
    return html.escape(value[:_MAX_CELL] + "…" * (len(value) > _MAX_CELL))
