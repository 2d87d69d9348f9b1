"""Parsing XML from a user's file, with no entity expansion and no fetching."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tensorflow_tts.core.errors import TextError


def run_parser(parser: expat.XMLParserType, data: bytes, where: str, first_line: int = 1) -> None:
    """Parse a whole document. Expat opens no other file unless it is given a handler that does."""

    def refuse_entity(*_: object) -> None:
        raise TextError(
            f"{where}, line {first_line + parser.CurrentLineNumber - 1} declares an entity, which "
            "is not allowed. Write its text in the places that use it."
        )

    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise TextError(
            f"{where}, line {first_line + error.lineno - 1}, column {error.offset + 1} is not "
            f"valid XML: {expat.ErrorString(error.code)}. Close every tag, and write & as &amp; "
            "and < as &lt;."
        ) from None


def read_xml(text: str, where: str) -> Element:
    """Return a document's root. Tags and attributes lose the prefixes of their namespaces."""
    parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()

    def local(name: str) -> str:
        return name.rpartition(":")[2]

    parser.StartElementHandler = lambda tag, attributes: builder.start(
        local(tag), {local(name): value for name, value in attributes.items()}
    )
    parser.EndElementHandler = lambda tag: builder.end(local(tag))
    parser.CharacterDataHandler = builder.data
    run_parser(parser, text.lstrip().encode("utf-8", "replace"), where)
    return builder.close()
