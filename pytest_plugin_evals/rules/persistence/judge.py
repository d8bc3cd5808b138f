"""The steps of a workflow that run the evals, or hide a failed publish."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pytest_plugin_evals.model.errors import Unreadable
from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.rule import Repository
from pytest_plugin_evals.model.source import Span
from pytest_plugin_evals.model.workflow import Step, Workflow
from pytest_plugin_evals.text import shell

_EVALS = ("tessl eval run", "tesslio/skill-eval")
_PUBLISHES = (
    *("tessl plugin publish", "tessl tile publish", "tessl skill publish"),
    *("tesslio/patch-version-publish", "tesslio/publish"),
)
_PUBLISH_RUNS_THEM = "Tessl runs the suite when the plugin is published, and that run is the one on record."
_BLOCKED_UNSEEN = (
    "An eval regression blocks the publish. If that failure is hidden, CI is green and nothing is released."
)


class _Use(NamedTuple):
    """A command or an action in a step."""

    name: str
    span: Span
    fallbacks: tuple[tuple[shell.Command, ...], ...] = ()


def judge(workflow: Workflow, repo: Repository) -> Iterator[Finding]:
    for step in workflow.steps:
        if not step.triggers:
            continue
        for use in _uses(step, _EVALS):
            yield _eval_run(step, use, has_plugin=bool(repo.layout.plugins) or _any_publishes(workflow))
        for use in _uses(step, _PUBLISHES):
            yield from _hidden_failures(step, use)


def _uses(step: Step, names: tuple[str, ...]) -> Iterator[_Use]:
    if step.action and (action := step.action.value.partition("@")[0].strip().lower()) in names:
        yield _Use(action, step.action.whole())
    if step.script and "tessl" in step.script.value:
        for command in shell.commands(step.script.value):
            for name in names:
                if " " in name and command.runs(name.split()) and not {"--dry-run", "-h"} & set(command.words):
                    yield _Use(name, step.script.span(command.start, command.end), command.fallbacks)


def _any_publishes(workflow: Workflow) -> bool:
    """A repository that publishes a plugin is no rig, even if we find none: its CI may build it."""
    for each in workflow.list_all():
        with suppress(Unreadable):
            if any(use for step in each.steps for use in _uses(step, _PUBLISHES)):
                return True
    return False


def _eval_run(step: Step, use: _Use, *, has_plugin: bool) -> Finding:
    recurring = [trigger for trigger in step.triggers if trigger.recurring]
    events = ", ".join(dict.fromkeys(f"`{trigger.event}`" for trigger in recurring or step.triggers))
    finding = Finding(
        "recurring-eval",
        f"The job `{step.job}` runs the evals with `{use.name}` on {events}.",
        spans=(use.span, *(trigger.span for trigger in recurring[:1] if trigger.span)),
        match=f"{step.job}: {use.name}",
        help=f"{_PUBLISH_RUNS_THEM} Another in CI pays for each scenario again, and may disagree with it. "
        "Remove the step, or let it run only when someone starts it.",
    )
    if not has_plugin:
        why = "No plugin is found or published here, so this is taken for a separate measurement rig, which may do so."
        return replace(finding, code="rig-eval", level="advice", help=why)
    if not recurring:
        why = f"{_PUBLISH_RUNS_THEM} A run on request is fine for debugging; do not let it stand in for that one."
        return replace(finding, code="manual-eval", level="advice", help=why)
    return finding


def _hidden_failures(step: Step, use: _Use) -> Iterator[Finding]:
    def hidden(by: str, *spans: Span) -> Finding:
        return Finding(
            "hidden-publish",
            f"In the job `{step.job}`, `{by}` hides a failure of `{use.name}`.",
            spans=spans,
            match=f"{step.job}: {use.name}: {by}",
            help=f"{_BLOCKED_UNSEEN} Remove `{by}`, and fix the regression or the scenario when it fails.",
        )

    if fallback := next((commands for commands in use.fallbacks if _swallows(commands)), None):
        last = fallback[-1].words
        yield hidden(f"|| {'exit 0' if last[0] == 'exit' else last[0]}", use.span)
    if not step.tolerances:
        return
    tolerance = max(step.tolerances, key=lambda each: each.certain)
    finding = hidden(tolerance.key, tolerance.span, use.span)
    if tolerance.certain and not any(map(_takes_up_failure, step.followers)):
        yield finding
    else:
        yield replace(
            finding,
            code="tolerated-publish",
            level="advice",
            message=f"In the job `{step.job}`, `{tolerance.key}` may hide a failure of `{use.name}`.",
            help=f"{_BLOCKED_UNSEEN} Make sure that a failed publish always fails the run.",
        )


def _swallows(fallback: tuple[shell.Command, ...]) -> bool:
    """Whether it succeeds, and keeps no note of the failure for later."""
    return bool(fallback) and all(
        not command.redirected
        and (command.programs & {"true", ":", "echo", "printf"} or command.words == ("exit", "0"))
        for command in fallback
    )


def _takes_up_failure(follower: Step) -> bool:
    """Whether it can fail the run, or publishes again."""
    commands = shell.commands(follower.script.value) if follower.script else []
    fails = any(command.words[0] in ("exit", "false") and command.words[1:] != ("0",) for command in commands)
    return not follower.tolerances and (fails or any(_uses(follower, _PUBLISHES)))
