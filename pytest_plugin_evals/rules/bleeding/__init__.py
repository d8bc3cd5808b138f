"""The task must not give away what its criteria reward."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_plugin_evals.analysis.bleeds import task_bleeds
from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.rule import Repository, Rule
from pytest_plugin_evals.model.scenario import Scenario


def check(scenario: Scenario, repo: Repository) -> Iterator[Finding]:
    if scenario.trigger_set:
        return
    for bleed in task_bleeds(scenario):
        yield Finding(
            "literal-in-task",
            f'The task gives away `{bleed.text}`, which the criterion "{bleed.criterion.name}" rewards.',
            spans=(bleed.in_task, bleed.in_criterion),
            match=bleed.text,
            criterion=bleed.criterion.index,
        )


RULE = Rule("bleeding", check)
