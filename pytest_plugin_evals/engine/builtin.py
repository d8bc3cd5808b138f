"""The built-in rules and readers, supplied through the same hooks as anyone's."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import pluggy

from pytest_plugin_evals.model.rule import Rule
from pytest_plugin_evals.model.run import Run
from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.model.trace import Trace
from pytest_plugin_evals.readers.record import Record
from pytest_plugin_evals.readers.suites import read_suite
from pytest_plugin_evals.rules import (
    activation,
    bleeding,
    calls,
    drift,
    fixture_dating,
    leaking,
    lift,
    naming,
    package,
    persistence,
    quality,
    regression,
    skill_cap,
    structure,
)
from pytest_plugin_evals.text.tree import Tree

hookimpl = pluggy.HookimplMarker("pytest")

RULE_MODULES = (
    *(structure, naming, bleeding, leaking, fixture_dating, skill_cap, quality),
    *(lift, regression, calls, drift, persistence, package, activation),
)


@hookimpl(tryfirst=True)
def pytest_plugin_evals_rules() -> list[Rule]:
    rules = [replace(module.RULE, summary=(module.__doc__ or "").partition("\n")[0]) for module in RULE_MODULES]
    return [*rules, drift.TARGET_RULE]


@hookimpl
def pytest_plugin_evals_read_suite(tree: Tree, folder: str) -> list[Scenario]:
    return read_suite(tree, folder)


@hookimpl(trylast=True)
def pytest_plugin_evals_read_runs(record: Record) -> Iterable[Run | Trace] | None:
    from pytest_plugin_evals.readers.runs import read_runs
    from pytest_plugin_evals.readers.traces import read_traces

    # Traces first, since one that was cut off mid-line is still of use.
    traces = read_traces(record)
    return read_runs(record) if traces is None else traces
