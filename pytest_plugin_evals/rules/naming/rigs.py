"""The carve-out for names that a measurement rig makes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_plugin_evals.model.history import Rig

_TRUNCATING_TOOLS = ("tessl eval view", "tessl scenario generate")


class Unmet(NamedTuple):
    key: str
    fault: str
    remedy: str


def fits(pattern: str, name: str) -> bool:
    """Follows every way of filling the parts at once, where a regular expression would try them one by one."""
    reached = {0}
    for piece in filter(None, re.split(r"(<[^<>]*>)", pattern)):
        if piece.startswith("<"):
            runs = re.finditer(r"[A-Za-z0-9_-]+", name)
            starts = (
                (min((at for at in reached if run.start() <= at < run.end()), default=run.end()), run) for run in runs
            )
            reached = {end for start, run in starts for end in range(start + 1, run.end() + 1)}
        else:
            reached = {at + len(piece) for at in reached if name.startswith(piece, at)}
    return len(name) in reached


def unmet_preconditions(rig: Rig, name: str) -> Iterator[Unmet]:
    if rig.safe_length is None:
        yield Unmet("safe_length", "`safe_length` is not given", "Declare the longest name that the rig's tools keep.")
    elif len(name) > rig.safe_length:
        yield Unmet("safe_length", f"its `safe_length` is {rig.safe_length}", "Shorten the name's parts.")
    if not rig.why:
        yield Unmet("why", "`why` is not given", "Say why the name's parts cannot fit in less.")
    if not rig.scorer_exists:
        fault = f"its scorer `{rig.scorer}` does not exist" if rig.scorer else "`scorer` is not given"
        yield Unmet("scorer", fault, "Name the rig's own scorer, by a path that starts above `evals/`.")
    if not rig.tools:
        yield Unmet("tools", "`tools` is empty", "List every Tessl tool that the rig uses.")
    for tool in _TRUNCATING_TOOLS:
        if any(tool in " ".join(listed.lower().split()) for listed in rig.tools):
            yield Unmet(tool, f"its `tools` list `{tool}`, which cuts names", "The rig has to do without that tool.")
    if not rig.in_changelog:
        remedy = "Add an entry that mentions the naming carve-out, under a heading such as `### Rules`."
        yield Unmet("CHANGELOG", "no CHANGELOG entry records the carve-out", remedy)
