"""The corpus layouts, such as LJSpeech and VCTK, as data for the one corpus reader."""

from dataclasses import dataclass
from typing import Literal

SPLIT_NAMES = "train|training|test|testing|dev|val|valid|validation|eval"


@dataclass(frozen=True)
class Layout:
    """Where a corpus keeps its transcripts and audio.

    Attributes:
        name: As given to `--layout`.
        files: Patterns for the end of a transcript file's path; the corpus's folder is what comes
            before. A group `speaker` names the speaker, and `mixed` marks unlabelled readers.
            If a pattern's optional `marker` is absent, all of it must lie in the given folder.
        choice: If several patterns match, whether to read only the `first` that does in each
            folder, or to `merge` them, so that later ones supply the clips that earlier ones lack.
        opening: A pattern that the start of a file must hold for the layout to be detected.
        form: A `table`, or Baker's `pairs` of lines, or `clips` with a `.txt` or `.lab` each.
        separator: Between a table's columns, if that is fixed.
        columns: The roles of a table's columns, for each number of them, if there is no header.
        folders: Where audio may be besides the usual places, from the corpus's folder.
        takes: Endings of the audio files' names, of which the first that exists is used.
        language: The language that the published corpus is in.
    """

    name: str
    files: tuple[str, ...]
    choice: Literal["first", "merge"] = "first"
    opening: str = ""
    form: Literal["table", "pairs", "clips"] = "table"
    separator: str | None = None
    columns: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    takes: tuple[str, ...] = ("",)
    language: str | None = None


_METADATA = tuple(
    rf"(?:(?:{SPLIT_NAMES})/)?metadata\.{extension}"
    for extension in ("csv", "tsv", r"(?:csv\.)?txt", "jsonl", "parquet")
)
_LIBRITTS = r"(?:[^/]+/\d+/\d+/)?(?P<speaker>[^/_]+)_[^/]+\."
_THREE = ("id,text,normalized",)

# Any table, read by what it holds. In detection it stands for the four layouts of `_PLAIN`.
TABLE = Layout("table", _METADATA)
SIDECAR = Layout("sidecar", (), form="clips")

_PLAIN = (
    Layout("ljspeech", _METADATA, columns=_THREE),
    Layout("thorsten", _METADATA, columns=_THREE, language="de"),
    Layout("piper", _METADATA, columns=("id,speaker,text",)),
    Layout("audiofolder", _METADATA),
)

# In order of precedence.
DETECTED = (
    Layout(
        "mailabs",
        (
            # The French release has no `by_book` folder.
            r"(?P<marker>(?:[a-z]{2}[-_][a-z]{2}/)?by_book/|[a-z]{2}[-_][a-z]{2}/)?"
            r"(?:(?:fe)?male/(?P<speaker>[^/]+)|(?(marker)(?P<mixed>mix)|(?!)))/[^/]+/metadata\.csv",
        ),
        columns=_THREE,
    ),
    Layout(
        "libritts",
        tuple(_LIBRITTS + end for end in (r"normalized\.txt", r"trans\.tsv", r"original\.txt")),
        choice="merge",
        form="clips",
        separator="\t",
        columns=_THREE,
    ),
    Layout(
        "vctk",
        (r"txt/(?P<speaker>[^/]+)/(?P=speaker)_\d+\.txt",),
        form="clips",
        folders=("wav48_silence_trimmed/{speaker}", "wav48/{speaker}"),
        takes=("_mic1", "", "_mic2"),
    ),
    Layout(
        "kss",
        (*(rf"transcript\.v\.1\.{minor}\.txt" for minor in "4321"), r"transcript\.txt"),
        opening=r"\d/\d_\d+\.wav\|",
        columns=("id,text,normalized,-,-,-", "id,text,normalized,-,-", "id,text,-,-"),
        folders=("kss",),
        language="ko",
    ),
    Layout(
        "baker",
        (r"ProsodyLabeling/[^/]+\.txt",),
        form="pairs",
        folders=("Wave",),
        language="zh",
    ),
    Layout("jsut", (r"[^/]+/transcript_utf8\.txt",), separator=":", language="ja"),
    Layout("commonvoice", (r"validated\.tsv", r"(?:train|dev|test)\.tsv"), opening="client_id"),
    TABLE,
)

LAYOUTS = {layout.name: layout for layout in (*DETECTED[:-1], *_PLAIN, SIDECAR)}
