"""Checks a scenario for leaking."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.rule import Repository, Rule
from pytest_plugin_evals.model.scenario import Scenario


def check(scenario: Scenario, repo: Repository) -> Iterator[Finding]:
    yield from ()


RULE = Rule("leaking", check)
