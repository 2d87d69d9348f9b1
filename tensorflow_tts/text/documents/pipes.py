"""Reading standard input, whole or as it arrives."""

import codecs
import io
from collections.abc import Iterator
from typing import Any

from tensorflow_tts.core.decoding import EncodingError, decode_text
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.text.documents import MAX_TEXT_BYTES

_NAME = "Standard input"
_BLOCK = 65536


def read_whole(stream: Any, encoding: str | None, head: bytes = b"") -> str:
    """Return all the text of a binary stream, from which `head` has been read already."""
    data = head + stream.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{_NAME} is over the limit of {MAX_TEXT_BYTES:,} bytes. Split it.")
    return decode_text(data, _NAME, encoding)


def read_fragments(stream: Any, encoding: str | None) -> Iterator[str]:
    """Yield the text of a binary stream as it arrives. It is UTF-8 unless `encoding` is given."""
    # This refuses a name that is no text encoding, before any waiting.
    decode_text(b"", _NAME, encoding or "utf-8")
    codec = codecs.getincrementaldecoder(encoding or "utf-8")()
    decoder, has_begun = io.IncrementalNewlineDecoder(codec, translate=True), False
    while True:
        data = stream.read1(_BLOCK)
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError:
            if has_begun:
                raise EncodingError(
                    f"{_NAME} is not valid {encoding or 'UTF-8'}. Give --encoding its name."
                ) from None
            # A file in another encoding has been piped in, and is detected as any file is.
            yield read_whole(stream, encoding, data)
            return
        yield text if has_begun else text.lstrip("\ufeff")
        has_begun = True
        if not data:
            return
