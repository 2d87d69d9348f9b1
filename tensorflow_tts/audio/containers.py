"""What an audio file's own bytes say about it, where decoders keep quiet."""

import struct
from dataclasses import dataclass
from typing import BinaryIO

# Programs that write to a pipe cannot go back to fill in the length. They leave zero, or a
# number near the largest signed or unsigned one.
_PLACEHOLDER = 0x7F000000
_MAX_CHUNKS = 200
_MAX_OGG_PAGE = 65_307

# Byte order, and the name of the chunk of samples.
_CHUNKED = {
    b"RIFF": ("<", b"data"),
    b"RIFX": (">", b"data"),
    b"RF64": ("<", b"data"),
    b"FORM": (">", b"SSND"),
}

_SIGNATURES = (
    (4, b"ftyp", "MP4 or M4A (AAC) audio"),
    (0, b"\x1aE\xdf\xa3", "WebM or Matroska audio"),
    (0, b"0&\xb2u", "WMA audio"),
    (0, b"#!AMR", "AMR audio"),
    (0, b"\xff\xf1", "AAC audio"),
    (0, b"\xff\xf9", "AAC audio"),
    (0, b"wvpk", "WavPack audio"),
    (0, b"MAC ", "Monkey's Audio"),
    (0, b"PK\x03\x04", "a ZIP archive"),
    (0, b"RIFF", "a damaged WAV file, or one with an unusual codec"),
    (0, b"fLaC", "a damaged FLAC file"),
    (0, b"OggS", "a damaged Ogg file, or one with an unusual codec"),
    (0, b"version https://git-lfs", "a Git LFS pointer (`git lfs pull` fetches the audio)"),
)


@dataclass(frozen=True)
class Container:
    """The findings on one file.

    Attributes:
        cut_short: The file ends before its own structure does.
        zero_length_at: Where a header claims no samples although samples follow.
        exact_length: The decoder's length is read from the file, and is no estimate.
    """

    cut_short: bool = False
    zero_length_at: int | None = None
    exact_length: bool = True


def inspect_container(file: BinaryIO, size: int) -> Container:
    """Look at the structure of an open file of `size` bytes."""
    head = file.read(12)
    if head[:4] in _CHUNKED:
        return _inspect_chunks(file, size, *_CHUNKED[head[:4]])
    if head[:4] == b"OggS":
        return Container(cut_short=not _ends_with_whole_page(file, size))
    if head[:3] == b"ID3" or head[:1] == b"\xff":
        tag_size = sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
        file.seek(10 + tag_size if head[:3] == b"ID3" else 0)
        first_frame = file.read(64)
        return Container(exact_length=b"Xing" in first_frame or b"Info" in first_frame)
    return Container()


def describe_content(head: bytes) -> str:
    """Name what a file that cannot be decoded holds, from its first bytes."""
    for offset, signature, name in _SIGNATURES:
        if head.startswith(signature, offset):
            return name
    if head.lstrip().startswith(b"<"):
        return "a web page"
    if all(byte >= 32 or byte in b"\t\r\n" for byte in head):
        return "text"
    return "data in an unknown format"


def _inspect_chunks(file: BinaryIO, size: int, order: str, samples: bytes) -> Container:
    position, long_length = 12, 0
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        header = file.read(16)
        if len(header) < 8:
            break
        name, length = struct.unpack_from(order + "4sI", header)
        position += 8
        present = size - position
        if name == b"ds64":  # RF64 keeps the length of its samples here, after that of the file.
            long_length = int.from_bytes(file.read(8), "little")
        if name == samples:
            length = long_length or length
            if length == 0 and present and not _starts_chunk(header[8:], order, present):
                return Container(zero_length_at=position - 4)
            # Some writers count the 44-byte header in this length.
            return Container(cut_short=present > 0 and present + 44 < length < _PLACEHOLDER)
        position += length + length % 2
    return Container()


def _starts_chunk(header: bytes, order: str, present: int) -> bool:
    if len(header) < 8:
        return False
    name, length = struct.unpack(order + "4sI", header)
    return name.rstrip().isalnum() and length <= present - 8


def _ends_with_whole_page(file: BinaryIO, size: int) -> bool:
    file.seek(max(0, size - _MAX_OGG_PAGE))
    tail = file.read()
    page = tail[max(0, tail.rfind(b"OggS\0")) :]
    if len(page) < 27:
        return False
    segments, is_last = page[26], bool(page[5] & 4)
    return is_last and len(page) >= 27 + segments + sum(page[27 : 27 + segments])
