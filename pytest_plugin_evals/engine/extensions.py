"""Rules and readers, as the hooks supply them."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterable
from typing import Any

import pluggy

from pytest_plugin_evals import hookspecs
from pytest_plugin_evals.engine import builtin
from pytest_plugin_evals.model.errors import Unreadable, UsageError
from pytest_plugin_evals.model.rule import Rule
from pytest_plugin_evals.model.run import Run
from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.model.trace import Trace
from pytest_plugin_evals.readers.record import Record
from pytest_plugin_evals.text.tree import Tree


class Extensions:
    def __init__(self, manager: pluggy.PluginManager) -> None:
        manager.register(builtin, "plugin_evals_builtin")
        self._hook = manager.hook
        self.rules = self._gather_rules()

    @classmethod
    def without_pytest(cls, plugins: Iterable[object] = ()) -> Extensions:
        manager = _NamedHooks("pytest")
        manager.add_hookspecs(hookspecs)
        for plugin in plugins:
            manager.register(plugin)
        return cls(manager)

    def _gather_rules(self) -> list[Rule]:
        try:
            rules = [rule for group in self._hook.pytest_plugin_evals_rules() for rule in group]
        except Exception as error:
            raise UsageError(f"pytest_plugin_evals_rules raised {describe(error)}") from error
        seen = set()
        for rule in rules:
            if not isinstance(rule, Rule) or not re.fullmatch(r"[\w-]+", rule.name):
                raise UsageError(f"pytest_plugin_evals_rules must return Rule objects with one-word names: {rule!r}")
            if (rule.name, rule.subject) in seen:
                raise UsageError(f"pytest_plugin_evals_rules returned a second rule named `{rule.name}`")
            seen.add((rule.name, rule.subject))
        return rules

    def read_suite(self, tree: Tree, folder: str) -> list[Scenario]:
        try:
            groups = self._hook.pytest_plugin_evals_read_suite(tree=tree, folder=folder)
            return [scenario for group in groups for scenario in group]
        except Exception as error:
            raise UsageError(f"{folder or '.'}: a suite reader raised {describe(error)}") from error

    def read_runs(self, record: Record) -> list[Run | Trace] | None:
        try:
            found = self._hook.pytest_plugin_evals_read_runs(record=record)
            return None if found is None else list(found)
        except Unreadable:
            raise
        except Exception as error:
            raise Unreadable(record.path, f"made a run reader raise {describe(error)}") from error


class _NamedHooks(pluggy.PluginManager):
    """Knows our hooks by name, as pytest's manager does, so that they need no decorator."""

    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        if not name.startswith("pytest_plugin_evals_"):
            return None
        return super().parse_hookimpl_opts(plugin, name) or {}


def describe(error: BaseException) -> str:
    """An exception and where it was raised, on one line."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    file = frame.filename.replace("\\", "/").rpartition("/")[2]
    return f"{type(error).__name__}: {error} ({file}:{frame.lineno}, in {frame.name})"
