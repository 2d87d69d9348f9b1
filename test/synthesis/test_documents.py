"""Markdown, HTML and EPUB: what is read, and where each word is written."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.backends import FEATURES, HoldVocoder, IdAcoustic
from support.books import page, write_epub

from tensorflow_tts import InputError, Voice
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.text.documents import parse_document, read_document
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import SymbolTable

PLAIN = """The Storm

It rained at the café, and Tom & Ann paid $3.50 for tea. They read the news.

- Eggs
- Fresh milk

3. Wait
4. Leave

Name
Age
Bob
42

It covers 5 m².
"""
MARKDOWN = """---
title: Not this
---
# The Storm

It *rained* at the caf&eacute;,[^1] and Tom & Ann
paid $3.50 for `tea`. <!-- not this --> They [read](https://example.com/the/news "the") the news.

![the picture](a.png)

- [x] Eggs
- Fresh **milk**

3. Wait
4. Leave

```python
print("Name")
```

| Name | Age |
| --- | --- |
| Bob | 42 |

It covers 5 m<sup>2</sup>.
"""
BODY = """<nav><a href="/">The home</a></nav><h1>The Storm<a class="headerlink" href="#s">¶</a></h1>
<p title="It > that">It <em>rai</em>ned at the caf&#233;,<sup><a href="#n1">1</a></sup> and
<span epub:type="pagebreak" title="7"/>Tom &amp; Ann paid $3.50 for <code>tea</code>.<sup>2</sup>
<!-- They --> They <a href="https://example.com/the">read</a> the news.<a href="#n3">[3]</a></p>
<script>let Eggs = 1 < 2;</script><p hidden>Eggs</p><ul><li>Eggs</li><li>Fresh milk</li></ul>
<ol start="3"><li><p>Wait</p></li><li>Leave</li></ol><pre>print("Name")</pre>
<table><tr><th>Name</th><th>Age</th></tr><tr><td>Bob</td><td>42</td></tr></table>
<p>It covers 5 m<sup>2</sup>.</p>"""
VOICE = Voice(IdAcoustic(), HoldVocoder())


def said(text, format=None):
    return [word.text for word in VOICE.synthesize(text, input_format=format).words]


def read(path):
    chunker = TextChunker.of(IdAcoustic().info.vocabulary)
    utterances = chunker.utterances(read_document(path))
    return [word.text for each in utterances for word in each.pronunciation.words]


def test_an_item_with_a_value_renumbers_the_rest_of_its_list():
    items = '<ol><li>Wait</li><li value="7">Leave</li><li>Return</li></ol>'
    assert said(items, "html") == ["one", "Wait", "seven", "Leave", "eight", "Return"]


def test_one_chapter_gives_the_same_words_in_every_format(tmp_path, caplog):
    for name, text in {"a.txt": PLAIN, "a.MD": MARKDOWN, "a.html": page(BODY)}.items():
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    write_epub(tmp_path / "a.epub", [BODY], [("One", "part%200.xhtml")])
    wanted = said(PLAIN)
    assert wanted[:4] == ["The", "Storm", "It", "rained"]
    for path in tmp_path.iterdir():
        assert read(path) == wanted, path.name
    assert not caplog.messages


@pytest.mark.parametrize(
    ("format", "source"), [("text", PLAIN), ("markdown", MARKDOWN), ("html", page(BODY))]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_offsets_point_into_the_source(format, source, line_end):
    source = source.replace("\n", line_end)
    words = VOICE.synthesize(source, input_format=format).words
    found = {word.text: source[word.source_start : word.source_end] for word in words}
    assert (found["dollars"], found["fifty"], found["forty"]) == ("$3.50", "$3.50", "42")
    assert found["cafe"] in ("café", "caf&eacute;", "caf&#233;")
    for text in ("Storm", "Tom", "tea", "They", "read", "news", "Eggs", "milk", "Name", "covers"):
        assert found[text] == text
    starts = [word.source_start for word in words]
    assert starts == sorted(starts)
    (news,) = (word for word in words if word.text == "news")
    assert source[news.source_end] == "."


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ('"Well-known," said Dr. Lee—twice.', "Well-known|said|Dr|Lee|twice"),
        ("It cost $5 million in 1990.", "It|cost|$5 million|in|1990"),
        ("Hi {name}, say {K AE1 T} 2 times", "Hi|name|say|{K AE1 T}|2|times"),
        ("one 1 one 101 and -5%", "one|1|one|101|and|-5%"),
        ("Title\n---\n\n🙂 On 3 May we left", "Title|On|3|May|we|left"),
    ],
)
def test_each_spoken_word_has_its_written_word(text, sources):
    spans = dict.fromkeys((w.source_start, w.source_end) for w in VOICE.synthesize(text).words)
    assert "|".join(text[start:end] for start, end in spans) == sources


@pytest.mark.parametrize(
    ("frontend", "language"),
    [
        ("characters", "en"),
        ("espeak", "de"),
        ("piper", "en-us"),
        ("piper-text", "en"),
        ("kokoro", "en-us"),
        ("kokoro", "fr"),
        ("phonemes", "xx"),
        ("legacy-ljspeech", "en"),
        ("legacy-libritts", "en"),
    ],
)
def test_offsets_work_with_every_front_end(frontend, language):
    text, chosen = "Anna, 21, met Otto. Tom left!", TextSettings(frontend, language)
    made, acoustic = make_frontend(chosen), IdAcoustic()
    symbols = SymbolTable.build(made, made.pronounce(text).tokens).symbols
    acoustic.info = replace(acoustic.info, vocabulary=Vocabulary(chosen, symbols, ("ann",)))
    words = Voice(acoustic, HoldVocoder()).synthesize(text).words
    spans = dict.fromkeys(text[word.source_start : word.source_end] for word in words)
    assert " ".join(spans).replace(",", "") == "Anna 21 met Otto Tom left"
    assert " ".join("".join(w.written + " " * w.ends_sentence for w in words).split()) == text


@pytest.mark.parametrize(
    ("markup", "seconds"),
    [
        ("<h2>One</h2>two", 0.7),
        ("<ul><li>One<li>two</ul>", 0.5),
        ("<table><tr><td>One<td>two</table>", 0.3),
        ("One<pre>code</pre>two", 0.7),
        ("<p>One\n\n<b>two</b></p>", 0),
    ],
)
def test_blocks_are_parted_by_pauses(markup, seconds):
    audio = VOICE.synthesize(markup, input_format="html").audio
    assert np.sum(audio == 0) == round(seconds * FEATURES.sample_rate)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Cats[^a] purr.\n\n[^a]: Most do.", "Cats purr Most do"),
        ("See [it][ref].\n\n[ref]: https://example.com", "See it"),
        ("+++\ntitle = 'x'\n+++\nHello", "Hello"),
        ("---\nA rule came first.\n\n---\nHello", "A rule came first Hello"),
        ("Run:\n\n    ls -l\n\n> Quoted ~~old~~ text", "Run Quoted old text"),
        (
            'See part <a href="#two">2</a>, on the 1<sup>st</sup> day.',
            "See part two on the first day",
        ),
    ],
)
def test_markdown_reads_only_its_text(text, words):
    assert said(text, "markdown") == words.split()


def chapters_of(document):
    texts = ((part.title, "".join(s.text for s in part.segments())) for part in document.chapters())
    return [(title, " ".join(text.split())) for title, text in texts if text.strip()]


@pytest.mark.parametrize("version", [2, 3])
def test_a_book_has_the_chapters_of_its_contents(tmp_path, version):
    bodies = ["Before.", 'One. <p id="b">Two.</p>', "More.", "<h1>Last</h1>"]
    contents = [("A", "part%201.xhtml"), ("B", "part%201.xhtml#b"), ("C", "part%203.xhtml#gone")]
    book = read_document(write_epub(tmp_path / "a.epub", bodies, contents, version))
    wanted = [("A Book", "Before."), ("A", "One."), ("B", "Two.More."), ("C", "Last")]
    assert chapters_of(book) == wanted


def test_without_contents_headings_name_the_chapters(tmp_path):
    book = write_epub(tmp_path / "a.epub", ["<h2>A</h2>", "<h2>B<sup>[1]</sup></h2>"])
    markdown = parse_document("## A\n### Not\n## B", "markdown")
    plain = parse_document("Chapter One\n\nChapter two was dull.\n\nCHAPTER II. The End\nGo.")
    assert [title for title, _ in chapters_of(read_document(book))] == ["A", "B"]
    assert [title for title, _ in chapters_of(markdown)] == ["A", "B"]
    assert [title for title, _ in chapters_of(plain)] == ["Chapter One", "CHAPTER II. The End"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("META-INF/container.xml", None, "has no META-INF"),
        ("OEBPS/text/part 0.xhtml", None, "has no OEBPS/text/part 0"),
        ("OEBPS/text/part 0.xhtml", lambda: " " * 10_000_001, "limit of 10,000,000"),
        ("OEBPS/book.opf", '<!DOCTYPE p [<!ENTITY a "b">]><p>&a;</p>', "declares an entity"),
        ("OEBPS/book.opf", "<package>", "book.opf, line 1"),
        ("META-INF/encryption.xml", '<CipherReference URI="OEBPS/text/part%200.xhtml"/>', "DRM"),
    ],
)
def test_a_faulty_book_is_refused_at_once(tmp_path, name, content, message):
    changed = {name: content() if callable(content) else content}
    with pytest.raises(InputError, match=message):
        read_document(write_epub(tmp_path / "a.epub", ["Hi"], changed=changed))


def test_a_damaged_book_is_read_or_refused(tmp_path):
    path = write_epub(tmp_path / "a.epub", ["One.", "Two."], [("A", "part%201.xhtml")])
    data, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    for _ in range(150):
        changed = bytearray(data)
        changed[random.integers(len(data))] = random.integers(256)
        path.write_bytes(changed)
        try:
            assert [text for _, text in chapters_of(read_document(path))] == ["One.", "Two."]
        except InputError:
            refused += 1
    assert 0 < refused < 150


def test_limits_and_missing_libraries_are_named(monkeypatch):
    with pytest.raises(InputError, match="nested more than"):
        said("<div>" * 2000 + "Hi", "html")
    with pytest.raises(InputError, match="line 2 has brackets nested"):
        said("Hi\n" + "[" * 2000, "markdown")
    with pytest.raises(InputError, match="'markdown'"):
        said("Hi", "markdwn")
    monkeypatch.setitem(sys.modules, "selectolax.lexbor", None)
    with pytest.raises(InputError, match="pip install selectolax"):
        said("Hi", "html")


PIECES = [
    *"<>&{}[]()#*`|\\\"'/!.\n\r \0\ud800\ufeffé你", "\n\n", "word", "12", "&amp;", "&#0;",
    "<p>", "</p>",
    "<ol>", "<li>", "</ol>", "<sup>", "<a href='#a'>", "<table>", "<td>", "<!--", "-->", "<h1>",
    "<script>", "<svg>", "<frameset>", "<b/>", "[^1]", "[^1]: ", "---", "1. ", "- [ ] ", "```",
]  # fmt: skip


@pytest.mark.parametrize("format", ["markdown", "html"])
@settings(max_examples=120)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_is_spoken_or_refused(format, text):
    try:
        words = VOICE.synthesize(text, input_format=format).words
    except InputError as error:
        assert "nothing to say" in str(error)
    else:
        assert all(0 <= word.source_start <= word.source_end <= len(text) for word in words)


@pytest.mark.parametrize(
    ("format", "source", "spoken"),
    [
        ("text", "I\n\nWe met.\n\nV.\n\nWe sat.\n\nX\n\nGo.", "one We met five We sat ten Go"),
        ("markdown", "# I. Rain\n\nWe met.\n\n# X: Sun\n\nGo.", "one Rain We met ten Sun Go"),
        ("html", "<h4>V</h4><p>We met.", "five We met"),
        ("text", "X", "X"),
        ("text", "X\nY\nZ", "X Y Z"),
        ("markdown", "# H\n\nHat\n\n# I\n\nInk", "H Hat I Ink"),
        ("html", "<table><tr><td>X<td>Done</table><p>Go.", "X Done Go"),
        ("markdown", "# :rocket: Go :+1::tada:\n\nUse `:help:` now", "Go Use help now"),
    ],
)
def test_numerals_of_headings_and_names_of_emoji(format, source, spoken):
    assert " ".join(said(source, format)) == spoken


def test_a_numbered_heading_keeps_its_place_also_in_live_text():
    text = "We met.\n\nX\n\nWe left."
    words = [word for chunk in VOICE.stream(iter(text)) for word in chunk.words]
    assert [word.text for word in words] == said(text)
    assert (words[2].text, text[words[2].source_start : words[2].source_end]) == ("ten", "X")
