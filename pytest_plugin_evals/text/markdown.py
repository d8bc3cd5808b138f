"""Where the code blocks of a Markdown text are.

Most are fences that mean the same whatever precedes them, and a scan finds those. Only the paragraphs and list items
that may hold another kind go to the parser, which is slow to import and to run.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INDENTED = re.compile(r"\n\n(?: {4}|\t)")
# The line break before a fence or a deep indent, which may follow the marks of lists and quotes.
_MAY_OPEN_BLOCK = re.compile(r"\n[ >*+\d.)-]*?(?:```|~~~|    |\t)")
_FENCE = re.compile(r"(?P<indent> {0,3})(?P<marks>```+(?=[^`\n]*\n)|~~~+(?!~))(?P<info>.*)\n")
# A line at the margin after a blank one is outside every earlier list and quote.
_FRESH_START = re.compile(r"\n\n(?=[^ \t\n])")
_UP_TO_LAST_FRESH_START = re.compile(rf"(?s:.*){_FRESH_START.pattern}")


class CodeBlock(NamedTuple):
    start: int
    end: int
    """The offsets of the whole block, fences included."""
    body: tuple[int, int]
    language: str


def code_blocks(text: str) -> list[CodeBlock]:
    """Fenced and indented blocks at any depth."""
    if "```" not in text and "~~~" not in text and not _INDENTED.search(text):
        return []
    # The parser would take a stray carriage return for a line end, and its line numbers would not be ours.
    text = text.replace("\r", " ")
    after_a_break = f"\n{text}"
    blocks: list[CodeBlock] = []
    position = 0
    outermost = 0  # the last offset known to be outside every list and quote
    while sign := _MAY_OPEN_BLOCK.search(after_a_break, position):
        if fence := _plain_fence(text, sign.start()):
            blocks.append(fence)
            position = fence.end
            outermost = outermost if text[fence.start] == " " else position
        else:
            start, position, found = _parsed_around(text, sign.start(), outermost)
            while blocks and blocks[-1].start >= start:
                blocks.pop()
            blocks += found
            outermost = position
    return blocks


def _plain_fence(text: str, start: int) -> CodeBlock | None:
    """One that is closed and, since it may stand in a list item, keeps to its indent."""
    opening = _FENCE.match(text, start)
    ending = opening and _ending(opening["indent"], opening["marks"]).search(text, opening.end() - 1)
    if not opening or not ending or not ending["closing"]:
        return None
    return CodeBlock(start, ending.end(), (opening.end(), ending.start() + 1), _language(opening["info"]))


@lru_cache(maxsize=32)
def _ending(indent: str, marks: str) -> re.Pattern[str]:
    """The line that closes a fence, or an earlier one whose meaning depends on what the fence stands in."""
    rest = rf"{marks[0]}{{{len(marks)},}}[ \t]*(?:\n|\Z)"
    if not indent:
        return re.compile(rf"\n {{0,3}}(?P<closing>{rest})")
    return re.compile(rf"\n(?:{indent}(?P<closing>{rest})|[ \t]*{rest}|(?!{indent}| *\n))")


def _parsed_around(text: str, line: int, earliest: int) -> tuple[int, int, list[CodeBlock]]:
    """The stretch between the fresh starts on either side of a line, and its blocks."""
    before = _UP_TO_LAST_FRESH_START.match(text, earliest, line + 1)
    after = _FRESH_START.search(text, line)
    start, end = before.end() if before else earliest, after.end() if after else len(text)
    blocks = parsed_blocks(text, start, end)
    if blocks and blocks[-1].end == end < len(text):  # a fence is still open
        return start, len(text), parsed_blocks(text, start, len(text))
    return start, end, blocks


def parsed_blocks(text: str, start: int, end: int) -> list[CodeBlock]:
    """What the parser finds in a stretch of the text."""
    stretch = text[start:end]
    starts = list(accumulate((len(line) + 1 for line in stretch.split("\n")), initial=start))
    starts[-1] = end
    blocks = []
    for token in _parser().parse(stretch):
        if token.type in ("fence", "code_block") and token.map:
            first, last = token.map
            body = first + (token.type == "fence")
            lines = token.content.count("\n") + (token.content[-1:] not in "\n")
            extent = (starts[body], starts[min(body + lines, last)])
            blocks.append(CodeBlock(starts[first], starts[last], extent, _language(token.info)))
    return blocks


def _language(info: str) -> str:
    return info.strip().partition(" ")[0].lower()


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Inline parsing is most of the cost, and gives no positions.
    return (
        MarkdownIt("zero").enable(["code", "fence", "blockquote", "list", "heading"]).disable(["inline", "text_join"])
    )
