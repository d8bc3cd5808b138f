"""Inputs that copy an example from the plugin's own text.

Texts are compared as sets of three-word phrases, so layout and punctuation hide nothing: JSON may have become YAML.
"""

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
_EXAMPLE_IN_PROSE = re.compile(
    r"""(?:[Ee]xample|[Ss]ample|e\.g\.)[^\n]{0,60}?
    (?:\n+(?P<block_quote>(?:>[^\n]*\n?)+)|[:,]\W{0,4}(?:["“](?P<quote>[^"”]{40,1000})["”]|`(?P<code>[^`]{40,1000})`))""",
    re.VERBOSE,
)
_SHELLS = frozenset({"bash", "sh", "shell", "zsh", "console"})
# An example is short, so a copy of one shows in the first pages of an input.
_COMPARED = 50_000
# Counts of phrases: too few to compare at all, and too many to share by chance.
_FEWEST, _MANY = 6, 25
_MOST_EXAMPLES_A_PHRASE = 20

_Phrase = tuple[str, str, str]


class Copy(NamedTuple):
    in_input: Span
    in_plugin: Span
    share: float
    """How much of the shorter of the two the other repeats."""
    sure: bool


class _Example(NamedTuple):
    path: str
    start: int
    end: int
    size: int


def is_in_examples_folder(path: str) -> bool:
    return not _EXAMPLE_FOLDERS.isdisjoint(parent(path).lower().split("/"))


def copied_example(text: Prose, plugin: Plugin) -> Copy | None:
    """The example that the text comes closest to copying, if it comes close."""
    words = _words(text.value[:_COMPARED])
    own = set(_phrases(words))
    if len(own) < _FEWEST:
        return None
    index = _index(plugin)
    shared = Counter(example for phrase in own for example in index.get(phrase, ()))
    if not shared:
        return None
    best = max(sorted(shared), key=lambda example: shared[example] ** 2 / example.size)
    count = shared[best]
    original = plugin.texts[best.path].span(best.start, best.end)
    of_example, of_input = count / best.size, count / len(own)
    if min(of_example, of_input) >= 0.3 and (same := _same_words(words, _words(original.text))) >= 0.85:
        return Copy(_where(text, original), original, same, sure=True)  # the same record, its keys in any order
    sure = of_example >= 0.8 and (count >= _MANY or of_input >= 0.25)
    share = max(of_example, of_input)
    if sure or min(of_example, of_input) >= 0.6 or (share >= 0.8 and count >= 2 * _FEWEST):
        return Copy(_where(text, original), original, share, sure)
    return None


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _phrases(words: list[str]) -> Iterator[_Phrase]:
    return zip(words, words[1:], words[2:], strict=False)


def _same_words(first: list[str], second: list[str]) -> float:
    """Each word counts once, or the keys that every record repeats would outweigh the values."""
    return len(set(first) & set(second)) / max(len(set(first)), len(set(second)))


@lru_cache(maxsize=8)
def _index(plugin: Plugin) -> dict[_Phrase, list[_Example]]:
    index: defaultdict[_Phrase, list[_Example]] = defaultdict(list)
    for path, source in plugin.texts.items():
        for (start, end), fewest in _examples_in(source):
            end = min(end, start + _COMPARED)
            phrases = set(_phrases(_words(source.text[start:end])))
            example = _Example(path, start, end, len(phrases))
            for phrase in phrases if len(phrases) >= fewest else ():
                if len(holders := index[phrase]) < _MOST_EXAMPLES_A_PHRASE:
                    holders.append(example)
    return index


def _examples_in(source: Source) -> Iterator[tuple[tuple[int, int], int]]:
    """The offsets of each, and how many phrases it needs to count. Any project holds a short row of commands."""
    if is_in_examples_folder(source.path):
        yield (0, len(source.text)), _FEWEST
    if source.path.endswith((".md", ".mdc", ".mdx")):
        for block in code_blocks(source.text):
            yield block.body, _MANY if block.language in _SHELLS else _FEWEST
        for found in _EXAMPLE_IN_PROSE.finditer(source.text):
            yield found.span(found.lastgroup or 0), _FEWEST


def _where(text: Prose, original: Span) -> Span:
    """From the first copied word to the last."""
    copied = set(_phrases(_words(original.text)))
    words = list(_WORD.finditer(text.value, 0, _COMPARED))
    places = [at for at, phrase in enumerate(_phrases([word[0].lower() for word in words])) if phrase in copied]
    return text.span(words[places[0]].start(), words[places[-1] + 2].end()) if places else text.whole()
