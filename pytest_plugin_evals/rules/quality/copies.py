"""Scenarios of one skill that are nearly the same."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pytest_plugin_evals.analysis.similarity import resemblance, sketch
from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.rule import Layout
from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.model.source import Span

# Looking only backwards reports a pair once, and a window keeps a suite of thousands linear.
_WINDOW = 16
_SAME_CRITERIA = 0.6
_SAME_TASK = 0.6


def near_copies(scenario: Scenario, layout: Layout) -> Iterator[Finding]:
    for other in _preceding(scenario, layout.siblings_of(scenario)):
        if other.content.task is not None and _are_near_copies(scenario, other):
            yield Finding(
                "near-copy",
                f"The task and criteria are nearly the same as those of {other.id}.",
                "advice",
                spans=(_opening(scenario), _opening(other)),
                help="Each run pays for both, and the pair counts one behaviour twice in the average. "
                "Keep the one with more lift, or make this one test something else.",
                match=other.name,
            )
            return


def _preceding(scenario: Scenario, siblings: Sequence[Scenario]) -> Sequence[Scenario]:
    at = _positions(_Family(siblings)).get(scenario, 0)
    return siblings[max(0, at - _WINDOW) : at]


class _Family(NamedTuple):
    """Siblings as a cache key that does not hash each of them."""

    members: Sequence[Scenario]

    def __hash__(self) -> int:
        return id(self.members)


@lru_cache(maxsize=64)
def _positions(family: _Family) -> Mapping[Scenario, int]:
    return {member: at for at, member in enumerate(family.members)}


def _are_near_copies(one: Scenario, other: Scenario) -> bool:
    """The rubrics are compared first: they are shorter, and nearly always settle it."""
    words, other_words = _rubric_words(one), _rubric_words(other)
    shared = len(words & other_words)
    if not shared or shared < _SAME_CRITERIA * (len(words) + len(other_words) - shared):
        return False
    return resemblance(_task_sketch(one), _task_sketch(other)) >= _SAME_TASK


@lru_cache(maxsize=16 * _WINDOW)
def _rubric_words(scenario: Scenario) -> frozenset[str]:
    proses = (
        criterion.text or criterion.literal or criterion.expression for criterion in scenario.content.criteria or ()
    )
    return frozenset(" ".join([prose.value for prose in proses if prose]).lower().split())


@lru_cache(maxsize=16 * _WINDOW)
def _task_sketch(scenario: Scenario) -> str:
    return sketch(scenario.task.value)


def _opening(scenario: Scenario) -> Span:
    text = scenario.task.value
    start = len(text) - len(text.lstrip())
    return scenario.task.span(start, start + len(text[start:].partition("\n")[0]))
