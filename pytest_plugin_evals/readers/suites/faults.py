"""Faults that several suite formats share."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.scenario import Pattern
from pytest_plugin_evals.model.source import Prose, Span
from pytest_plugin_evals.text import javascript
from pytest_plugin_evals.text.document import Node
from pytest_plugin_evals.text.schema import did_you_mean


def missing_key(what: str, key: str, span: Span) -> Finding:
    help = "It cannot be run as it is."
    return Finding("missing-key", f"{what} has no `{key}`.", "error", (span,), help, f"{what} {key}")


def duplicate_id(what: str, name: str, span: Span) -> Finding:
    help = "Results are filed under it, so one would overwrite the other. Give each its own."
    return Finding("duplicate-id", f"Two {what} are called `{name}`.", "error", (span,), help, name)


def unknown_keys(node: Node, known: Collection[str]) -> Iterator[Finding]:
    for key, value in node.items():
        if key not in known:
            message = f"`{key}` is not a key that this format documents.{did_you_mean(key, known, likeness=0.8)}"
            yield Finding(
                "unknown-key", message, "advice", (value.key_span,), "Its harness may ignore or refuse it.", key
            )


def pattern_faults(pattern: Pattern, prompt: Prose | None) -> Iterator[Finding]:
    expression = pattern.expression
    try:
        javascript.search(expression.value, pattern.flags, prompt.value if prompt else "")
    except javascript.BadPattern as error:
        message = f"This pattern is not valid JavaScript: {error}."
        help = "The grader can never pass. Flags go under `flags`, not in `(?i)`, and a named group is `(?<name>...)`."
        yield Finding("bad-pattern", message, "error", (expression.whole(),), help, expression.value)
    except javascript.RunawayPattern as error:
        message = f"This pattern was tried on the prompt, and {error}."
        help = "It can hang the grader too. Look for a repeat inside a repeat, or for alternatives that overlap."
        yield Finding("slow-pattern", message, "advice", (expression.whole(),), help, expression.value)
