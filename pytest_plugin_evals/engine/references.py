"""How the config names things: by name, by path or by glob."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from pytest_plugin_evals.model.errors import UsageError
from pytest_plugin_evals.model.paths import join, parent
from pytest_plugin_evals.model.rule import Subject
from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.model.settings import Settings
from pytest_plugin_evals.text.globs import covers, is_glob
from pytest_plugin_evals.text.schema import did_you_mean


def refers_to(reference: str, subject: Subject, settings: Settings) -> bool:
    if reference == subject.name or (is_glob(reference) and fnmatchcase(subject.name, reference)):
        return True
    if "/" not in reference and "." not in reference and reference != subject.id:
        return False
    path = join(parent(settings.path), reference)
    return path == subject.id or covers(path, subject.id) or covers(path, subject.anchor)


def check_references(settings: Settings, scenarios: Sequence[Scenario]) -> Iterator[str]:
    """Refuse a name that fits two scenarios, and yield a notice for each key of `scenarios:` that fits none."""
    by_name: dict[str, list[Scenario]] = {}
    for scenario in scenarios:
        by_name.setdefault(scenario.name, []).append(scenario)
    waived = [(waiver.scenario, waiver.span.line) for waiver in settings.waivers if waiver.scenario]
    for reference, line in (*settings.key_lines.items(), *waived):
        named = by_name.get(reference, [])
        if len(named) > 1:
            paths = "".join(f"\n  {scenario.id}" for scenario in named)
            raise UsageError(f"{settings.path}:{line}: `{reference}` fits {len(named)} scenarios. Give a path:{paths}")
    for reference, line in settings.key_lines.items():
        if reference not in by_name and not any(refers_to(reference, item, settings) for item in scenarios):
            yield f"{settings.path}:{line}: `{reference}` fits no scenario.{did_you_mean(reference, by_name)}"
