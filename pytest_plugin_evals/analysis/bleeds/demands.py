"""What a criterion rewards, as opposed to what it rules out or offers as an example."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from pytest_plugin_evals.analysis.bleeds.stance import Clause, Stance, clauses
from pytest_plugin_evals.analysis.bleeds.values import Value, values_in


def placed_values(text: str, parts: list[Clause]) -> Iterator[tuple[Value, Clause]]:
    starts = [clause.start for clause in parts]
    for value in values_in(text):
        index = bisect_right(starts, value.start) - 1
        if index >= 0 and value.start < parts[index].end:
            yield value, parts[index]


def rewarded_values(text: str) -> list[Value]:
    return [value for value, clause in placed_values(text, clauses(text)) if clause.stance is Stance.WANTED]
