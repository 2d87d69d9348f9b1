"""The role of each column, taken from a header, from `--columns`, or from the values."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from tensorflow_tts.core.errors import CorpusError, SettingsError, listing, suggest
from tensorflow_tts.corpus.spoken_forms import has_same_letters, is_spoken_form
from tensorflow_tts.text.frontends.phonemes import looks_like_phonemes

Roles = tuple[str, ...]
Rows = Sequence[Sequence[str]]

IGNORED = "-"

# Header names without case or punctuation. A `raw` column is the text only if no other is.
_NAMES = {
    "id": r"\w*filename|\w*filepath|(audio|wav|clip)?path|(audio|wav|sound)?file|audio|wavs?|clip"
    r"|(utt|utterance|clip|file|audio|wav|recording)?id|(audio|wav|clip)?name|utt|key|recording",
    "text": r"text|transcript|transcription|sentence",
    "normalized": r"(text|transcript|transcription|sentence)?"
    r"(normali[sz]ed|norm|cleaned|clean|expanded|spoken)(text|transcript|transcription|sentence)?",
    "speaker": r"speaker(id|name)?|spk(id|r)?|clientid|voice|reader|narrator",
    "phonemes": r"phonemes?|phones|ipa|pronunciation",
    "raw": r"(raw|original)(text|transcript|transcription|sentence)?|text(raw|original)"
    r"|texts|transcripts|sentences|utterance|prompt|script|words|caption|content",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _NAMES.items()))
_NUMBERS = re.compile(r"[-+.,:\s]*\d[-+\d.,:\s]*")
_PHONEME_IDS = re.compile(r"\d+( \d+){2,}")
_SENTENCE_END = tuple(".!?,;。！？、…")


def role_of(name: str) -> str | None:
    """Return the role that a column's name suggests."""
    match = _ROLE.fullmatch(re.sub(r"[\W_]+", "", name[:80]).lower())
    return match.lastgroup if match else None


def roles_from_option(option: str, header: Sequence[str] | None, id_at: int) -> Roles:
    """Read `--columns`: a role for each column, or `role=name` for columns of a header."""
    parts = [part.strip() for part in re.split(r"[,|]", option)]
    if any("=" in part for part in parts):
        roles = _assign_by_name(parts, header, id_at)
    else:
        roles = [IGNORED if re.fullmatch(r"-|_|skip|ignore|", p) else _role(p) for p in parts]
    named = [role for role in roles if role != IGNORED]
    if "normalized" in named and "text" not in named:
        roles[roles.index("normalized")] = named[named.index("normalized")] = "text"
    if "id" not in named or len(set(named)) < len(named) or not {"text", "phonemes"} & set(named):
        raise SettingsError(
            f"--columns {option} must name id and text, and no role twice. "
            "Write, for example, id,speaker,text, with - for a column to ignore."
        )
    return tuple(roles)


def roles_from_header(header: Sequence[str], rows: Rows, id_at: int, where: str) -> Roles:
    """Give roles by name. The column `id_at` is the one that names the audio."""
    roles = _named_roles(header, id_at)
    texts = [at for at, name in enumerate(header) if role_of(name) == "text" and at != id_at]
    # Two text columns are not ambiguous if one is a tidier copy of the other.
    unclear = any(not _mostly_related(rows, texts[0], other) for other in texts[1:])
    if "text" not in roles:
        spare = [at for at, role in enumerate(roles) if role == IGNORED]
        for substitute in ("raw", "normalized"):
            if substitute in roles and "text" not in roles:
                roles[roles.index(substitute)] = "text"
        if "text" not in roles and "phonemes" not in roles:
            unclear = len(spare) != 1 or not _is_prose(_column(rows, spare[0]))
            roles = ["text" if at in spare else role for at, role in enumerate(roles)]
    if unclear:
        raise CorpusError(
            f"{where} has the columns {listing([f'{name:.40}' for name in header], 20)}, and it is "
            "unclear which is the transcript. Choose it with --columns text=NAME."
        )
    return tuple(IGNORED if role == "raw" else role for role in roles)


def roles_from_values(rows: Rows, id_at: int, known: Sequence[str], where: str) -> Roles:
    """Work out roles from rows of equal width, or refuse if they fit more than one reading.

    Args:
        rows: The fields.
        id_at: The column that names the audio.
        known: The layout's own readings, one for each width.
        where: The file and line of the first row, for messages.
    """
    width = len(rows[0])
    if width > 2 and all(_PHONEME_IDS.fullmatch(row[-1]) for row in rows):
        shorter = [row[:-1] for row in rows]
        return (*roles_from_values(shorter, id_at, known, where), IGNORED)
    for roles in (tuple(reading.split(",")) for reading in known):
        if len(roles) == width and id_at == 0 and not _contradict(rows, roles):
            return roles
    columns = {at: _column(rows, at) for at in range(width) if at != id_at}
    filled = [at for at in columns if columns[at]] or [next(iter(columns))]
    # After the text and its normalised form, a column that is mostly empty holds remarks.
    filled = filled[:2] + [at for at in filled[2:] if 2 * len(columns[at]) > len(rows)]
    wordy = [at for at in filled if not all(map(_NUMBERS.fullmatch, columns[at]))] or filled[:1]
    found = {id_at: "id"}
    phonemes = [at for at in wordy if _is_phonemes(columns[at])]
    if phonemes and any(_is_written_text(columns[at]) for at in wordy if at not in phonemes):
        found[phonemes[0]] = "phonemes"
        filled, wordy = ([at for at in group if at not in phonemes] for group in (filled, wordy))
    elif len(wordy) > 1 and _is_notes(rows, wordy[0], wordy[1]):
        filled.remove(wordy.pop(1))
    labels = [
        at for at in filled if _is_label(columns[at]) or (at > id_at and _counts(columns[at]))
    ]
    texts = [at for at in wordy if at not in labels]
    if not texts and len(phrases := [at for at in wordy if _is_phrases(columns[at])]) == 1:
        texts, labels = phrases, [at for at in labels if at not in phrases]
    # A short text that repeats, like a label, is told from one by its copy in the next column.
    if labels and texts and not _mostly_related(rows, labels[0], texts[0], strictly=True):
        if not (_is_prose(columns[texts[0]]) or len(rows) >= 20):
            raise _ambiguous(rows[0], id_at, wordy if len(wordy) > 1 else filled, where)
        found[labels[0]] = "speaker"
        wordy = texts
    found[wordy[0]] = "text"
    if len(wordy) > 1:
        if not _mostly_related(rows, wordy[0], wordy[1]):
            raise _ambiguous(rows[0], id_at, wordy, where)
        found[wordy[1]] = "normalized"
    return tuple(found.get(at, IGNORED) for at in range(width))


def find_id_column(
    rows: Rows, header: Sequence[str] | None, names_audio: Callable[[str], bool]
) -> int:
    """Return the column that names the most different audio files."""

    def score(at: int) -> tuple[int, bool, bool]:
        values = set(_column(rows, at))
        role = role_of(header[at]) if header else "id"
        hits = sum(map(names_audio, values)) if role in ("id", "raw", None) else -1
        return hits, role == "id", any("." in value or "/" in value for value in values)

    if header:
        return max(range(len(header)), key=score)
    # The first column is the rule, and a one-word text may well be the name of a clip too.
    best = max(range(max(map(len, rows))), key=lambda at: score(at)[0])
    return best if score(best)[0] > 2 * score(0)[0] else 0


def is_second_text(rows: Rows, roles: Roles) -> bool:
    """Whether a layout's `normalized` column is always filled and mostly worded differently."""
    if "normalized" not in roles:
        return False
    text, normalized = roles.index("text"), roles.index("normalized")
    filled = [row for row in rows if normalized < len(row) and row[normalized].strip()]
    return len(filled) == len(rows) and not _mostly_related(rows, text, normalized)


def has_note(row: Sequence[str], roles: Roles) -> bool:
    """Whether a row's `normalized` column holds something other than a spoken form of its text."""
    values = {role: field.strip() for role, field in zip(roles, row, strict=False)}
    text, normalized = values.get("text"), values.get("normalized")
    return bool(text and normalized and not is_spoken_form(text, normalized))


def _role(name: str) -> str:
    if (role := role_of(name)) is None:
        known = ("id", "text", "normalized", "speaker", "phonemes", IGNORED)
        raise SettingsError(f"--columns has the unknown role {name!r}. {suggest(name, known)}")
    return "text" if role == "raw" else role


def _named_roles(header: Sequence[str], id_at: int) -> list[str]:
    roles = [IGNORED] * len(header)
    roles[id_at] = "id"
    for at, name in enumerate(header):
        if (role := role_of(name)) and role not in roles and at != id_at:
            roles[at] = role
    return roles


def _assign_by_name(parts: list[str], header: Sequence[str] | None, id_at: int) -> list[str]:
    if header is None:
        raise SettingsError("--columns role=NAME needs a header. List the roles, as in id,text.")
    names = [name.casefold() for name in header]
    # Once the user has picked the text, no other column may take its place.
    has_text = any(_role(part.partition("=")[0]) == "text" for part in parts)
    dropped = ("raw", "text", "normalized", "phonemes") if has_text else ("raw",)
    roles = [IGNORED if role in dropped else role for role in _named_roles(header, id_at)]
    for part in parts:
        key, _, name = (piece.strip() for piece in part.partition("="))
        if name.casefold() not in names:
            raise SettingsError(f"--columns names no column {name!r}. {suggest(name, header)}")
        roles = [IGNORED if role == _role(key) else role for role in roles]
        roles[names.index(name.casefold())] = _role(key)
    return roles


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at]]


def _mostly_related(rows: Rows, first: int, second: int, *, strictly: bool = False) -> bool:
    pairs = [row for row in rows if max(first, second) < len(row) and row[first] and row[second]]
    is_related = has_same_letters if strictly else is_spoken_form
    return 2 * sum(is_related(row[first], row[second]) for row in pairs) >= len(pairs)


def _is_notes(rows: Rows, text: int, other: int) -> bool:
    """Whether a column after the text has remarks on some rows, and is empty on the others."""
    texts, values = _column(rows, text), _column(rows, other)
    # Speakers, or the text after a column of speakers, may have a few gaps too.
    has_speakers = _is_label(values) or 2 * len(set(texts)) <= len(texts)
    is_sparse = len(values) <= (len(rows) / 2 if has_speakers else len(rows) - 1)
    return is_sparse and _is_written_text(texts) and not _mostly_related(rows, text, other)


def _is_phonemes(values: list[str]) -> bool:
    return 2 * sum(map(looks_like_phonemes, values)) > len(values)


def _is_written_text(values: list[str]) -> bool:
    """Whether a column has sentences, as opposed to people's names."""
    sentences = sum(value.endswith(_SENTENCE_END) for value in values)
    return 2 * sentences > len(values) or (_is_prose(values) and not _is_label(values))


def _is_label(values: list[str]) -> bool:
    """Whether a column has short names, or whole numbers, that repeat."""
    names = sum(
        value.isdigit()
        or not (
            _NUMBERS.fullmatch(value) or value.endswith(_SENTENCE_END) or len(value.split()) > 3
        )
        for value in values
    )
    return len(set(values)) < len(values) and names >= 0.8 * len(values)


def _counts(values: list[str]) -> bool:
    """Whether a few rows number their speakers, so that no label need repeat."""
    return len(values) <= 5 and set(values) <= set(map(str, range(len(values) + 1)))


def _contradict(rows: Rows, roles: Roles) -> bool:
    """Whether a layout's own reading takes labels or phonemes for text, or text for labels."""
    if roles == ("id", "speaker", "text"):
        return _is_prose(_column(rows, 1)) and _mostly_related(rows, 1, 2)
    if roles == ("id", "text", "normalized"):
        third = _column(rows, 2)
        return (_is_label(third) or _is_phonemes(third)) and not _mostly_related(rows, 1, 2)
    return False


def _is_prose(values: list[str]) -> bool:
    """Whether most of a column's values are of several words."""
    several = sum(
        " " in value or sum(unicodedata.east_asian_width(c) == "W" for c in value[:20]) > 3
        for value in values
    )
    return 2 * several > len(values)


def _is_phrases(values: list[str]) -> bool:
    """Whether most values go on with a word in lower case, which people's names seldom do."""
    return 2 * sum(bool(re.search(r" [a-z]{2}", value)) for value in values) > len(values)


def _ambiguous(row: Sequence[str], id_at: int, candidates: list[int], where: str) -> CorpusError:
    first, second = candidates[:2]
    lines = []
    for one, two in (
        ("text", "normalized"),
        ("speaker", "text"),
        ("text", "speaker"),
        ("text", "-"),
    ):
        roles = {id_at: "id", first: one, second: two}
        option = ",".join(roles.get(at, IGNORED) for at in range(min(len(row), 20)))
        said = row[first if two in ("speaker", IGNORED) else second]
        lines.append(f"  --columns {option}  says {said!r:.60}")
    return CorpusError(
        f"{where}: the columns can be read in more than one way. Choose one:\n" + "\n".join(lines)
    )
