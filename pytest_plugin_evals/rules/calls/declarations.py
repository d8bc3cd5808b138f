"""Faults in the checks themselves, which show without a trace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.settings import Check
from pytest_plugin_evals.rules.calls.expected import patterns_in
from pytest_plugin_evals.rules.calls.interface import Interface
from pytest_plugin_evals.rules.calls.options import STEP_KINDS, command_of, label_of, option, steps_of
from pytest_plugin_evals.text import javascript
from pytest_plugin_evals.text.schema import did_you_mean


def faults_of(check: Check, checks: Sequence[Check], interface: Interface) -> Iterator[Finding]:
    first = next(each for each in checks if each.id == check.id)
    if check.id is not None and first is not check:
        yield Finding(
            "duplicate-id",
            f"Two checks have the id `{check.id}`.",
            spans=(check.span, first.span),
            match=check.id,
            help="Sequences and messages refer to a check by its id. Give each its own.",
        )
    yield from _unknown_steps(check, checks)
    yield from _undeclared_server(check, interface)
    for problem in _contradictions(check):
        yield Finding(
            "invalid-check",
            f"The check `{label_of(check)}` {problem}.",
            spans=(check.span,),
            match=label_of(check),
            help="No trace can satisfy it as it stands. Correct the check.",
        )


def _unknown_steps(check: Check, checks: Sequence[Check]) -> Iterator[Finding]:
    known = {each.id: each for each in checks if each.id}
    usable = [name for name, each in known.items() if each.kind in STEP_KINDS and option(each, "invoked", True)]
    for step in dict.fromkeys(steps_of(check)):
        if step in usable:
            continue
        fault = "refers to a check that asks for no call" if step in known else "is not the id of any check"
        choices = f" The ids here are: {', '.join(usable)}." if usable else ""
        yield Finding(
            "unknown-step",
            f"The sequence step `{step}` {fault}.",
            spans=(check.span,),
            match=step,
            help="A step is the `id` of an `mcp`, `native-tool`, `cli` or `skill` check of the same scenario."
            + (did_you_mean(step, usable) or choices),
        )


def _undeclared_server(check: Check, interface: Interface) -> Iterator[Finding]:
    server, plugin = option(check, "server"), interface.plugin
    if not server or not plugin.manifests or interface.declares(server):
        return
    problems = [*plugin.components.problems, *(each for manifest in plugin.manifests for each in manifest.problems)]
    if any(problem.code == "unreadable" for problem in problems):
        return  # the file that declares it may be the broken one
    servers = plugin.components.servers
    declared = f" It declares: {', '.join(servers)}." if servers else " It declares none."
    yield Finding(
        "undeclared-server",
        f"The check `{label_of(check)}` names the MCP server `{server}`, which `{plugin.name}` does not declare.",
        spans=(check.span,),
        match=server,
        help="Calls to another's server show nothing of this plugin. Correct the name, or declare the server."
        + (did_you_mean(server, servers) or declared),
    )


def _contradictions(check: Check) -> Iterator[str]:
    if check.kind == "cli" and command_of(check) is None:
        yield "must name exactly one command; give each its own check, and order them with a `call-sequence`"
    if "max" in check.options and option(check, "min", 0) > check.options["max"]:
        yield "has a `min` above its `max`"
    if option(check, "exists") is False and (option(check, "nonempty") or option(check, "sha256")):
        yield "asks for the content of a file that must not exist"
    expected = [*option(check, "input", {}).values(), option(check, "result")]
    for pattern in [option(check, "pattern")] if check.kind == "regex" else patterns_in(expected):
        try:
            javascript.search(pattern, option(check, "flags", ""), "")
        except (javascript.BadPattern, javascript.RunawayPattern) as error:
            yield f"has a pattern that JavaScript cannot run: {error}"
