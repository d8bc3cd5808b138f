"""A scenario's task and criteria, taken apart once for every search that needs them."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from pytest_plugin_evals.analysis.bleeds.demands import Demand
from pytest_plugin_evals.analysis.bleeds.task import Task
from pytest_plugin_evals.model.scenario import Scenario


class Reading(NamedTuple):
    task: Task
    demands: list[Demand]
    """One for each criterion that is written in prose."""


# A scenario's items run one after another, so a few are enough.
@lru_cache(maxsize=4)
def reading_of(scenario: Scenario) -> Reading:
    task = Task(scenario.task, scenario.content.fixtures)
    return Reading(task, [Demand(criterion, criterion.text) for criterion in scenario.criteria if criterion.text])
