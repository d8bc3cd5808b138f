"""An echo as an author is shown it: the repeated words in both texts, and what else points to it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from pytest_plugin_evals.analysis.bleeds.bleed import Bleed, Form
from pytest_plugin_evals.analysis.bleeds.echo import Echo
from pytest_plugin_evals.analysis.bleeds.passages import Role
from pytest_plugin_evals.analysis.bleeds.task import Task
from pytest_plugin_evals.analysis.bleeds.words import placed_terms
from pytest_plugin_evals.model.wording import one_line

_WIDEST = 100
_MOST_WORDS_NAMED = 6
_MOST_WORDS_PLACED = 200
_MIRRORING = 0.35


def echo_bleed(task: Task, echo: Echo, *, sure: bool) -> Bleed:
    demand, passage = echo.demand, echo.sentence.passage
    words = list(islice(placed_terms(echo.shared, task.text, passage.start, passage.end), _MOST_WORDS_PLACED))
    start, end = _densest(words)
    in_text = list(placed_terms(echo.shared, demand.text, 0, len(demand.text)))
    title = demand.criterion.title
    in_criterion = demand.prose.span(*_densest(in_text)) if in_text else (title or demand.prose).whole()
    spelt = {term: task.text[first:last] for term, first, last in reversed(words)}
    named = list(dict.fromkeys(spelt[term] for term, _, _ in words))[:_MOST_WORDS_NAMED]
    reasons = (f"both say {', '.join(named)}", *_other_reasons(echo))
    text = one_line(task.text[start:end].replace("`", "").replace("**", ""))
    return Bleed(demand.criterion, text, task.prose.span(start, end), in_criterion, sure, Form.ECHO, reasons=reasons)


def _densest(words: list[tuple[str, int, int]]) -> tuple[int, int]:
    """The shortest stretch that holds the most of the shared terms and can still be quoted."""
    best, stretch = (0, 0), words[0][1:]
    for index, (_, start, _) in enumerate(words):
        seen = set()
        for term, _, end in words[index : index + _WIDEST // 2]:
            if end - start > _WIDEST:
                break
            seen.add(term)
            if (len(seen), start - end) > best:
                best, stretch = (len(seen), start - end), (start, end)
    return stretch


def _other_reasons(echo: Echo) -> Iterator[str]:
    passage = echo.sentence.passage
    if echo.signs.both_forbid:
        yield "the task forbids the same thing"
    elif passage.role is Role.INSTRUCTION:
        yield "the task lists it among its requirements" if passage.listed else "the task gives it as an instruction"
    elif passage.role is Role.TITLE:
        yield "it stands in the task's title"
    if not echo.signs.value_lacking:
        yield "the criterion names no exact value that the task lacks"
    if echo.signs.mirrored_peers >= _MIRRORING:
        yield "other criteria mirror the task too"
