"""The YAML block at the top of a Markdown file."""

from __future__ import annotations

import re

from pytest_plugin_evals.model.source import Prose, Source
from pytest_plugin_evals.text.document import Node

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)


def frontmatter_extent(text: str) -> tuple[int, int, int] | None:
    """Where the YAML starts and ends, and where the body starts."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return (opening.end(), closing.start(), closing.end()) if opening and closing else None


def split_frontmatter(source: Source) -> tuple[Node | None, Prose]:
    from pytest_plugin_evals.text.yaml_text import parse_yaml

    extent = frontmatter_extent(source.text)
    if extent is None:
        return None, source.prose()
    start, end, body = extent
    return parse_yaml(source, start, end), source.prose().part(body, len(source.text))
