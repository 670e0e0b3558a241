"""Sentences, streamed from plain text, wikiextractor's output or a MediaWiki dump."""

import html
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import msgspec
import mwparserfromhell
import sentencex
from defusedxml import ElementTree
from mwparserfromhell.nodes import Template, Wikilink

from metaeval.errors import InputError
from metaeval.formats.sources import Source

MAX_LINE = 50_000_000  # characters
MAX_WRAPPED_LINES = 100
UNDECODED = re.compile("[\0\udc80-\udcff]")
ENDS_SENTENCE = re.compile(r"(?<!\b[A-Z])(?<!\b[MDS][rst])(?<!\bMrs)[.!?…؟。][\"'”’)\]]*\Z")
NOT_PROSE = re.compile(
    r"<!--.*?-->|<ref[^>]*/>|<(ref|math|gallery|code|source|timeline)\b.*?</\1>|^\{\|.*?^\|\}",
    re.DOTALL | re.MULTILINE,
)
NOT_A_PARAGRAPH = re.compile(r"^[=*#:;|!].*$", re.MULTILINE)
NOT_AN_ARTICLE = re.compile(r"\s*((?i:file|image|category)|[a-z]{2,3}(-[a-z]+)*|simple):")
# Where a template stood. A sentence that lost words to one is left out.
HOLE = "\ufffc"
HARMLESS_HOLES = re.compile(rf"(^|(?<=[.!?,;\"])){HOLE}+| ?\([^()]*{HOLE}[^()]*\)", re.MULTILINE)
EMPTY_BRACKETS = re.compile(r" ?\([ ,;]*\)")


def read_sentences(source: Source) -> Iterator[str]:
    with source.unpacked() as stream:
        for paragraph in _paragraphs(stream, source.encoding):
            for sentence in sentencex.segment("en", " ".join(paragraph.split())):
                if (sentence := sentence.strip()) and HOLE not in sentence:
                    yield sentence


def _paragraphs(stream: IO[bytes], encoding: str) -> Iterator[str]:
    start = stream.read(1000).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # any BOM
    stream.seek(0)
    if start.startswith((b"<mediawiki", b"<?xml")):
        return _dump_paragraphs(stream)
    lines = read_lines(stream, encoding)
    if start.startswith(b"<doc "):
        articles = (line for line in lines if not line.startswith(("<doc ", "</doc>")))
        return map(_tidied, articles)
    if start.startswith(b'{"'):
        return map(_tidied, _json_paragraphs(lines))
    return _unwrapped(lines)


def _tidied(extracted: str) -> str:
    return EMPTY_BRACKETS.sub("", html.unescape(extracted))


def read_lines(stream: IO[bytes], encoding: str) -> Iterator[str]:
    try:
        # Bad bytes are let through and then looked for, which gives their exact line.
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise InputError(f"Line {number} is over the limit of {MAX_LINE:,} characters.")
            if UNDECODED.search(line):
                raise InputError(
                    f"Line {number} is not {encoding} text. Save it as UTF-8, or name its encoding."
                )
            yield line.strip().removeprefix("\ufeff")
        text.detach()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"It cannot be read as {encoding} text: {error}") from error


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Joins hard-wrapped lines, and keeps apart those that each end a sentence."""
    held: list[str] = []
    for line in chain(lines, [""]):
        held.append(line)
        if not line or ENDS_SENTENCE.search(line[-8:]) or len(held) == MAX_WRAPPED_LINES:
            yield " ".join(held)
            held = []


class _Article(msgspec.Struct):
    text: str


def _json_paragraphs(lines: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        try:
            text = msgspec.json.decode(line, type=_Article).text if line else ""
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"Line {number} is not a JSON object with a text: {error}") from error
        yield from text.replace("\0", "").splitlines()


def _dump_paragraphs(stream: IO[bytes]) -> Iterator[str]:
    try:
        events = ElementTree.iterparse(stream, events=("start", "end"))
        _, root = next(events)
        if not root.tag.endswith("mediawiki"):
            raise InputError("It is XML, but not a MediaWiki dump.")
        for event, page in events:
            if event == "end" and page.tag.rpartition("}")[2] == "page":
                revisions = page.findall("{*}revision/{*}text")
                is_article = page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None
                if is_article and revisions:
                    yield from _without_markup(revisions[-1].text or "").splitlines()
                root.clear()
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError, LookupError) as error:  # also entities, encodings
        raise InputError(f"The dump's XML cannot be read: {error}") from error


def _without_markup(wikitext: str) -> str:
    kept = []
    for node in mwparserfromhell.parse(NOT_PROSE.sub("", wikitext)).nodes:
        if isinstance(node, Template):
            kept.append(HOLE)
        elif not (isinstance(node, Wikilink) and NOT_AN_ARTICLE.match(str(node.title))):
            kept.append(str(node))
    text = mwparserfromhell.parse(NOT_A_PARAGRAPH.sub("", "".join(kept))).strip_code()
    return EMPTY_BRACKETS.sub("", HARMLESS_HOLES.sub("", text))
