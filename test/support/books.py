"""EPUB files for tests and benchmarks."""

import zipfile

_CONTAINER = (
    '<?xml version="1.0"?><container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
    '<rootfiles><rootfile full-path="OEBPS/book.opf"/></rootfiles></container>'
)


def page(body):
    """Return XHTML with the empty elements that an HTML parser would leave open."""
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE html>\n'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f'<head><title/><script src="a.js"/></head><body>{body}</body></html>'
    )


def write_epub(path, bodies, contents=(), version=3, changed=None):
    """Write a book whose pages are `part 0.xhtml` and so on.

    Args:
        contents: The table of contents, as titles with their links.
        changed: Files to add or replace. One whose content is None is left out.
    """
    count = range(len(bodies))
    items = [f'<item id="p{n}" href="text/part%20{n}.xhtml"/>' for n in reversed(count)]
    spine = [f'<itemref idref="p{n}"/>' for n in count]
    files = {f"OEBPS/text/part {n}.xhtml": page(body) for n, body in enumerate(bodies)}
    if contents and version == 3:
        links = "".join(f'<li><a href="text/{to}">{title}</a></li>' for title, to in contents)
        files["OEBPS/nav.xhtml"] = page(
            f'<h1>Contents</h1><nav epub:type="toc"><ol>{links}</ol></nav>'
        )
        items.append('<item id="nav" href="nav.xhtml" properties="nav"/>')
        spine.insert(0, '<itemref idref="nav"/>')
    elif contents:
        points = "".join(
            f"<navPoint><navLabel><text>{title}</text></navLabel>"
            f'<content src="text/{to}"/></navPoint>'
            for title, to in contents
        )
        files["OEBPS/toc.ncx"] = f"<ncx><navMap>{points}</navMap></ncx>"
        items.append('<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>')
    files["META-INF/container.xml"] = _CONTAINER
    files["OEBPS/book.opf"] = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        "<metadata><dc:title>A Book</dc:title><dc:creator>Ann Lee</dc:creator></metadata>"
        f"<manifest>{''.join(items)}</manifest><spine>{''.join(spine)}</spine></package>"
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        for name, content in (files | (changed or {})).items():
            if content is not None:
                archive.writestr(name, content)
    return path
