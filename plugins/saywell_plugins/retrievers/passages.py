"""Cutting a document into passages that each make sense alone."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from pathlib import PurePath
from textwrap import wrap

from attrs import frozen

from saywell.records import Entry, digest

MAX_CHARACTERS = 1000

_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---\n", re.DOTALL)
_CODE_OR_COMMENT = re.compile(r"(`[^`]*`)|<!--.*?(?:-->|\Z)", re.DOTALL)

Headings = tuple[str, ...]


@frozen
class Passage:
    source: str
    """The file, from the folder down."""
    headings: Headings
    text: str

    @cached_property
    def entry(self) -> Entry:
        # A heading is often the very question that its passage answers, so it serves as a signal.
        title = " > ".join(self.headings) or re.sub(r"[-_]", " ", PurePath(self.source).stem)
        return Entry(
            digest(self.source, title, self.text, length=24), f"{title}\n{self.text}", self.headings[-1:]
        )


def passages_of(source: str, document: str) -> list[Passage]:
    is_plain = source.lower().endswith(".txt")
    blocks = (((), block) for block in re.split(r"\n\s*\n", document)) if is_plain else _blocks(document)
    return [
        Passage(source, headings, text)
        for headings, section in groupby(blocks, key=lambda block: block[0])
        for text in _packed([block for _, block in section])
    ]


def _blocks(markdown: str) -> Iterator[tuple[Headings, str]]:
    """Each paragraph, list, table or piece of code as it was written, with the headings above it."""
    from markdown_it import MarkdownIt

    markdown = _FRONT_MATTER.sub("", markdown)
    lines = markdown.split("\n")
    tokens = MarkdownIt().disable("inline").parse(markdown)
    above: dict[str, str] = {}
    for place, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        if token.type == "heading_open":
            above = {tag: title for tag, title in above.items() if tag < token.tag}
            above[token.tag] = _without_comments(tokens[place + 1].content).strip()[:200]
        else:
            block = "\n".join(lines[slice(*token.map)])
            yield tuple(above.values()), block if token.tag == "code" else _without_comments(block)


def _without_comments(markdown: str) -> str:
    """A reader of the rendered page does not see them, so authors put their private notes there."""
    return _CODE_OR_COMMENT.sub(r"\1", markdown)


def _packed(blocks: list[str]) -> Iterator[str]:
    """As many whole blocks as fit in each passage. A longer block is cut between lines, or else words."""
    passage = ""
    for block in filter(None, map(str.strip, blocks)):
        for place, piece in enumerate([block] if len(block) <= MAX_CHARACTERS else _lines(block)):
            longer = f"{passage}\n{piece}" if place else f"{passage}\n\n{piece}"
            if passage and len(longer) > MAX_CHARACTERS:
                yield passage
                passage = ""
            passage = longer if passage else piece
    if passage:
        yield passage


def _lines(block: str) -> list[str]:
    return [
        piece for line in block.split("\n") for piece in wrap(line, MAX_CHARACTERS, break_on_hyphens=False)
    ]
