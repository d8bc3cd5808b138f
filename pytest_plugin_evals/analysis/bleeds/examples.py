"""Inputs that copy an example from the plugin's own text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pytest_plugin_evals.model.paths import parent
from pytest_plugin_evals.model.plugin import Plugin
from pytest_plugin_evals.model.source import Prose, Source, Span
from pytest_plugin_evals.text.markdown import code_blocks

_WORD = re.compile(r"[^\W_]+")
_EXAMPLE_FOLDERS = frozenset({"example", "examples", "sample", "samples"})
_QUOTED_EXAMPLE = re.compile(
    r"\b(?:example|sample|e\.g\.)[^\n]{0,60}?(?:\n+(?P<quote>(?:>[^\n]*\n?)+)|[:,]\W{0,4}[\"“](?P<said>[^\"”]{40,1000})[\"”])",
    re.IGNORECASE,
)
# An example is short, so a copy of one shows in the first pages of an input.
_COMPARED = 50_000
_FEWEST_WORDS = 10
_MOST_EXAMPLES_A_PHRASE = 20

_Phrase = tuple[str, str, str]


class Copy(NamedTuple):
    in_input: Span
    in_plugin: Span
    share: float
    """How much of the shorter of the two the other repeats."""
    sure: bool
    info: str = ""


class _Example(NamedTuple):
    span: Span
    size: int


def is_in_examples_folder(path: str) -> bool:
    return not _EXAMPLE_FOLDERS.isdisjoint(parent(path).lower().split("/"))


def copied_example(text: Prose, plugin: Plugin) -> Copy | None:
    """The example that the text comes closest to copying. Only words count, so JSON may have become YAML."""
    own = _phrases(text.value[:_COMPARED])
    if len(own) < _FEWEST_WORDS - 2:
        return None
    index = _index(plugin)
    shared = Counter(example for phrase in own & index.keys() for example in index[phrase])
    best = max(
        shared,
        key=lambda example: (shared[example] ** 2 / example.size, example.span.path, example.span.start),
        default=None,
    )
    if best is None:
        return None
    count = shared[best]
    of_example, of_input = count / best.size, count / len(own)
    if max(of_example, of_input) < 0.5 or count < 6:
        return None
    return Copy(
        _where(text, _phrases(best.span.text)),
        best.span,
        max(of_example, of_input),
        True,
        f"{count} {of_example:.2f} {of_input:.2f}",
    )


def _phrases(text: str) -> set[_Phrase]:
    words = _WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


@lru_cache(maxsize=8)
def _index(plugin: Plugin) -> dict[_Phrase, list[_Example]]:
    index: defaultdict[_Phrase, list[_Example]] = defaultdict(list)
    for source in plugin.texts.values():
        for start, end in _examples_in(source):
            span = source.span(start, min(end, start + _COMPARED))
            phrases = _phrases(span.text)
            example = _Example(span, len(phrases))
            for phrase in phrases if len(phrases) >= _FEWEST_WORDS - 2 else ():
                if len(index[phrase]) < _MOST_EXAMPLES_A_PHRASE:
                    index[phrase].append(example)
    return index


def _examples_in(source: Source) -> Iterator[tuple[int, int]]:
    if is_in_examples_folder(source.path):
        yield 0, len(source.text)
    if source.path.endswith((".md", ".mdc", ".mdx")):
        yield from (block.body for block in code_blocks(source.text))
        yield from (found.span(found.lastgroup or 0) for found in _QUOTED_EXAMPLE.finditer(source.text))


def _where(text: Prose, copied: set[_Phrase]) -> Span:
    """From the first copied word to the last."""
    words = list(_WORD.finditer(text.value, 0, _COMPARED))
    lowered = [word[0].lower() for word in words]
    places = [
        index for index, phrase in enumerate(zip(lowered, lowered[1:], lowered[2:], strict=False)) if phrase in copied
    ]
    return text.span(words[places[0]].start(), words[places[-1] + 2].end()) if places else text.span(0, 0)
