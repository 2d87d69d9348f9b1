"""The files of the pages. A server sends only those that it has listed."""

from pathlib import Path

_FOLDER = Path(__file__).with_name("pages")
# Not `mimetypes`, which on Windows reads the registry, where scripts may be plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def page_files(page: str, *others: str) -> dict[str, str]:
    """Return the file for each path in an address: the page at `/`, and what it loads."""
    return {"/": page, **{f"/{name}": name for name in ("base.css", *others)}}


def read_page_file(name: str) -> tuple[bytes, str]:
    """Return a file's content and its media type."""
    path = _FOLDER / name
    return path.read_bytes(), f"{_TYPES[path.suffix]}; charset=utf-8"
