"""The checks without pytest."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from pytest_plugin_evals.engine.checkout import Options
from pytest_plugin_evals.engine.extensions import Extensions
from pytest_plugin_evals.engine.judging import judge
from pytest_plugin_evals.engine.safety import safe_text
from pytest_plugin_evals.engine.verdict import ReportedFinding, Verdict
from pytest_plugin_evals.engine.workspace import Argument, Workspace
from pytest_plugin_evals.model.errors import UsageError
from pytest_plugin_evals.text.schema import did_you_mean

StrPath = str | os.PathLike[str]


def check(
    path: StrPath,
    *,
    rules: Collection[str] | None = None,
    runs: Iterable[StrPath] = (),
    base: str | None = None,
    plugins: Iterable[object] = (),
) -> list[ReportedFinding]:
    """The findings for the suites at a path, with the fields of the JSON report.

    `plugins` are modules or objects that implement our hooks. Raises `UsageError` where pytest would exit with 4.
    """
    verdicts = judge_all(path, rules=rules, runs=runs, base=base, plugins=plugins)
    return [finding for verdict in verdicts for finding in verdict.findings]


def judge_all(
    path: StrPath,
    *,
    rules: Collection[str] | None = None,
    runs: Iterable[StrPath] = (),
    base: str | None = None,
    plugins: Iterable[object] = (),
    strict: bool = False,
) -> list[Verdict]:
    """As `check`, but one verdict for each item, so that skips and their reasons show too."""
    location = Path(os.path.abspath(path))
    if not location.exists():
        raise UsageError(f"{path} does not exist.")
    extensions = Extensions.without_pytest(plugins)
    known = [rule.name for rule in extensions.rules]
    for name in set(rules or ()) - set(known):
        raise UsageError(f"There is no rule `{name}`.{did_you_mean(name, known)}")
    options = Options([os.path.abspath(run) for run in runs], base, strict, all_rules_known=False)
    try:
        workspace = Workspace([Argument(location)], _rootdir(location), extensions, options)
    except UsageError as error:
        raise UsageError(safe_text(str(error))) from None
    return [judge(job) for job in workspace.jobs if rules is None or job.rule.name in rules]


def _rootdir(path: Path) -> Path:
    """The root where there is no `.git`: the working folder as for pytest, else the folder above the suite."""
    if path.is_relative_to(Path.cwd()) and Path.cwd().parent != Path.cwd():
        return Path.cwd()
    suite = next((folder for folder in (path, *path.parents) if folder.name.lower() in ("eval", "evals")), None)
    return suite.parent if suite else path if path.is_dir() else path.parent
