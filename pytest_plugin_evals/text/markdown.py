"""Where the code blocks of a Markdown text are."""

from __future__ import annotations

import re
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INDENTED = re.compile(r"\n\n(?: {4}|\t)")


class CodeBlock(NamedTuple):
    start: int
    end: int
    """The offsets of the whole block, fences included."""
    body: tuple[int, int]
    language: str


def code_blocks(text: str) -> list[CodeBlock]:
    """Fenced and indented blocks at any depth. A text that can have none never reaches the parser."""
    if "```" not in text and "~~~" not in text and not _INDENTED.search(text):
        return []
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    starts[-1] = len(text)
    blocks = []
    # The parser would take a stray carriage return for a line end, and its line numbers would not be ours.
    for token in _parser().parse(text.replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            first, last = token.map
            body = first + (token.type == "fence")
            lines = token.content.count("\n") + (token.content[-1:] not in "\n")
            extent = (starts[body], starts[min(body + lines, last)])
            blocks.append(CodeBlock(starts[first], starts[last], extent, token.info.strip().partition(" ")[0].lower()))
    return blocks


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Inline parsing is most of the cost, and gives no positions.
    return (
        MarkdownIt("zero").enable(["code", "fence", "blockquote", "list", "heading"]).disable(["inline", "text_join"])
    )
