"""What a task gives away of the things that its criteria reward."""

from __future__ import annotations

from pytest_plugin_evals.analysis.bleeds.bleed import Bleed
from pytest_plugin_evals.analysis.bleeds.demands import rewarded_values
from pytest_plugin_evals.analysis.bleeds.matching import occurrences
from pytest_plugin_evals.analysis.bleeds.values import Kind
from pytest_plugin_evals.model.scenario import Scenario

__all__ = ["Bleed", "task_bleeds"]


def task_bleeds(scenario: Scenario) -> tuple[Bleed, ...]:
    task, bleeds = scenario.task, []
    for criterion in scenario.criteria:
        if criterion.text and not criterion.forbids:
            for value in rewarded_values(criterion.text.value):
                if value.kind in (Kind.FLAG, Kind.PATTERN) and (at := next(occurrences(task.value, value.text), None)):
                    spans = task.span(*at), criterion.text.span(value.start, value.end)
                    bleeds.append(Bleed(criterion, value.text, *spans, sure=True))
                    break
    return tuple(bleeds)
