"""EPUB 2 and 3 as segments. One file of the book is in memory at a time."""

import contextlib
import logging
import posixpath
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from tensorflow_tts.core.decoding import decode_text
from tensorflow_tts.core.errors import InputError, TextError
from tensorflow_tts.text.documents import MAX_MARKUP_SIZE, MAX_TEXT_BYTES
from tensorflow_tts.text.documents.html import MARKUP, HtmlPage
from tensorflow_tts.text.documents.locating import SourceLocator
from tensorflow_tts.text.documents.segments import Document, Segment
from tensorflow_tts.text.documents.xml_parsing import read_xml

MAX_FILES = 20_000
_ENCRYPTION = "META-INF/encryption.xml"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)

_log = logging.getLogger(__name__)


class _ContentsEntry(NamedTuple):
    depth: int
    title: str
    link: str


def read_epub(path: Path, encoding: str | None = None) -> Document:
    """Return a book in its reading order, with the chapters of its table of contents."""
    with _opened(path, encoding) as book:
        container = book.xml("META-INF/container.xml").find(".//rootfile[@full-path]")
        if container is None:
            raise book.damaged("its container.xml names no package")
        package_file = container.attrib["full-path"]
        package = book.xml(package_file)
        files = _reading_order(package, package_file)
        size = book.check_readable(files)
        try:
            chapters = _chapters(book, package, package_file, set(files))
        except InputError as error:
            _log.warning(f"{error} Until then each file of the book is a chapter.")
            chapters = {}

    def segments() -> Iterator[Segment]:
        with _opened(path, encoding) as book:
            for file in files:
                source = book.text(file)
                page = HtmlPage(source, f"{path}, {file}")
                starts = chapters.get(file, {}) if chapters else {"": page.first_heading()}
                # An entry whose anchor is not there leads to the top of its file.
                top = [
                    title for anchor, title in starts.items() if not anchor or anchor not in source
                ]
                if top:
                    yield Segment(file=file, chapter=top[0])
                yield from page.segments(SourceLocator(source, MARKUP, file), starts)

    title, author = (_text(package.find(f".//{tag}")) for tag in ("title", "creator"))
    return Document(str(path), segments, size, title, author)


class _Book:
    """An open archive. Its files are read into memory, within limits, and never unpacked."""

    def __init__(self, archive: zipfile.ZipFile, path: Path, encoding: str | None) -> None:
        self._archive, self._path, self._encoding = archive, path, encoding

    def damaged(self, fault: str) -> TextError:
        return TextError(f"{self._path} is not a valid EPUB: {fault}. Download or export it again.")

    def text(self, file: str) -> str:
        return decode_text(self._bytes(file), f"{self._path}, {file}", self._encoding)

    def xml(self, file: str) -> Element:
        return read_xml(self.text(file), f"{self._path}, {file}")

    def check_readable(self, files: list[str]) -> int:
        """Refuse now what would stop the reading hours later, and return the size of the files."""
        if _ENCRYPTION in self._archive.namelist():
            references = self.xml(_ENCRYPTION).iter("CipherReference")
            if {unquote(each.get("URI", "")) for each in references}.intersection(files):
                raise TextError(f"{self._path} is protected by DRM. Use a copy without it.")
        size = sum(self._info(file).file_size for file in files)
        if size > MAX_TEXT_BYTES:
            raise TextError(
                f"{self._path} holds more than the limit of {MAX_TEXT_BYTES:,} bytes of text. "
                "Split it."
            )
        for file in files:
            self._bytes(file)
        return size

    def _info(self, file: str) -> zipfile.ZipInfo:
        try:
            return self._archive.getinfo(file)
        except KeyError:
            raise self.damaged(f"it has no {file:.200}") from None

    def _bytes(self, file: str) -> bytes:
        info = self._info(file)
        if info.file_size > MAX_MARKUP_SIZE:
            raise TextError(
                f"{self._path}, {file} is over the limit of {MAX_MARKUP_SIZE:,} bytes. Split it."
            )
        # EPUB allows only these two methods, and zipfile unpacks the others with no limit.
        is_usual = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if info.flag_bits & 1 or not is_usual:
            raise self.damaged(f"{file} has a password or an unusual compression")
        try:
            with self._archive.open(info) as member:
                return member.read(MAX_MARKUP_SIZE + 1)
        except _DAMAGE:
            raise self.damaged(f"{file} is damaged") from None


@contextlib.contextmanager
def _opened(path: Path, encoding: str | None) -> Iterator[_Book]:
    try:
        archive = zipfile.ZipFile(path)
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        raise TextError(
            f"{path} is not an EPUB, or it is cut short. Download or export it again, or name its "
            "format with --input-format."
        ) from None
    with archive:
        if len(archive.infolist()) > MAX_FILES:
            raise TextError(f"{path} holds more than the limit of {MAX_FILES:,} files. Split it.")
        yield _Book(archive, path, encoding)


def _reading_order(package: Element, package_file: str) -> list[str]:
    """Return the pages of the spine, without the table of contents and the non-linear items."""
    items = {item.get("id"): item for item in package.iter("item")}
    files = []
    for reference in package.iter("itemref"):
        item = items.get(reference.get("idref"))
        if item is None or reference.get("linear") == "no" or _is_navigation(item):
            continue
        if not item.get("media-type", "").startswith("image/"):
            files.append(_resolve(package_file, item.get("href", "")))
    return list(dict.fromkeys(files))


def _chapters(
    book: _Book, package: Element, package_file: str, files: set[str]
) -> dict[str, dict[str, str]]:
    """Return for each file the ids at which chapters begin, and their titles. Its top is ""."""
    items = sorted(package.iter("item"), key=_is_navigation, reverse=True)
    item = next((i for i in items if _is_navigation(i) or "ncx" in i.get("media-type", "")), None)
    if item is None:
        return {}
    contents_file = _resolve(package_file, item.get("href", ""))
    entries = list(_contents(book.xml(contents_file)))
    counts = Counter(entry.depth for entry in entries)
    top = min((depth for depth, count in counts.items() if count > 1), default=0)
    chapters: dict[str, dict[str, str]] = {}
    for entry in entries:
        file, anchor = _resolve(contents_file, entry.link), unquote(entry.link.partition("#")[2])
        # A deeper entry is a section of a chapter, unless it has a file of its own.
        if file in files and (entry.depth <= top or file not in chapters):
            chapters.setdefault(file, {})[anchor] = entry.title
    return chapters


def _contents(root: Element) -> Iterator[_ContentsEntry]:
    """Yield the entries of EPUB 3's navigation document, or of EPUB 2's NCX."""
    stack = [(root, 0)]
    while stack:
        element, depth = stack.pop()
        if element.tag == "nav" and "toc" not in element.get("type", "toc").split():
            continue
        if element.tag == "a" and depth:
            yield _ContentsEntry(depth, _text(element), element.get("href", ""))
            continue
        if element.tag == "navPoint" and (content := element.find("content")) is not None:
            yield _ContentsEntry(depth, _text(element.find("navLabel")), content.get("src", ""))
        depth += element.tag in ("li", "navPoint")
        stack += ((child, depth) for child in reversed(element))


def _is_navigation(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _resolve(base: str, link: str) -> str:
    path = unquote(link.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), path)).lstrip("/")


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
