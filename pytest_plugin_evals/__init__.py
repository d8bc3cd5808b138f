"""Check the eval suites of AI agent plugins and skills as ordinary pytest tests."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_plugin_evals.engine.api import check, judge_all
    from pytest_plugin_evals.engine.verdict import ReportedFinding, Verdict
    from pytest_plugin_evals.model.errors import CannotJudge, UsageError
    from pytest_plugin_evals.model.finding import Finding
    from pytest_plugin_evals.model.rule import Repository, Rule
    from pytest_plugin_evals.model.scenario import Content, Criterion, Scenario

__all__ = [
    "CannotJudge",
    "Content",
    "Criterion",
    "Finding",
    "ReportedFinding",
    "Repository",
    "Rule",
    "Scenario",
    "UsageError",
    "Verdict",
    "check",
    "judge_all",
]

_MODULES = ("model.errors", "model.finding", "model.scenario", "model.rule", "engine.verdict", "engine.api")


def __getattr__(name: str) -> Any:
    # Every pytest run imports this package, with or without our flag, so it loads nothing until asked.
    if name in __all__:
        modules = (importlib.import_module(f"{__name__}.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
