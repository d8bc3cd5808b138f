"""Rewarded values that stand in a scenario's inputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pytest_plugin_evals.analysis.bleeds.bleed import Bleed, Form
from pytest_plugin_evals.analysis.bleeds.demands import Demand
from pytest_plugin_evals.analysis.bleeds.matching import may_hold, occurrences
from pytest_plugin_evals.analysis.bleeds.values import Value
from pytest_plugin_evals.analysis.bleeds.words import terms
from pytest_plugin_evals.model.source import Prose
from pytest_plugin_evals.model.wording import one_line

_SHORTEST = 5
_MOST_OTHER_TERMS = 2


def input_bleeds(demands: Sequence[Demand], pieces: Iterable[Prose]) -> Iterator[Bleed]:
    """Inputs rightly hold what criteria talk about, so only a criterion that asks for little but one value counts."""
    sought = {demand: value for demand in demands if (value := _sole_value(demand))}
    for piece in pieces if sought else ():
        lowered = piece.value.lower()
        for demand, value in list(sought.items()):
            place = next(occurrences(piece.value, value.text), None) if may_hold(lowered, value.text) else None
            if place:
                del sought[demand]
                spans = piece.span(*place), demand.prose.span(value.start, value.end)
                yield Bleed(demand.criterion, one_line(value.text), *spans, False, Form.INPUT, value.kind)
        if not sought:
            return


def _sole_value(demand: Demand) -> Value | None:
    exact = {value.text: value for value in reversed(demand.values) if value.kind.is_exact}
    if len(exact) != 1 or demand.prohibits:
        return None
    (value,) = exact.values()
    if value not in demand.leading_values or value.is_plain_word or len(value.text) < _SHORTEST:
        return None
    return value if len(demand.point.difference(terms(value.text))) <= _MOST_OTHER_TERMS else None
