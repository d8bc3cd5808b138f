"""What an agent did in one recorded trial."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["succeeded", "failed", "unknown"]


@dataclass(frozen=True, eq=False)
class Call:
    tool: str
    """As recorded, such as `Bash` or `mcp__tracker__search`."""
    input: Mapping[str, Any]
    status: Status
    started: int
    """Its position in the trace. Calls whose order is unknown share one."""
    finished: int | None = None
    """The position of its result, if it has one."""
    result: str | None = None


@dataclass(frozen=True, eq=False)
class Trace:
    path: str
    calls: tuple[Call, ...]
    complete: bool
    """Whether a call that is absent from it is known not to have happened."""
    task_name: str | None = None
    """The task's name, where the harness recorded it."""
    prompt: str | None = None
    answer: str | None = None
