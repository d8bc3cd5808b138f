"""A skill, command, agent or hook that a Zoto manifest tracks, or should."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.source import Span

MANIFEST = ".zoto/eval-system/manifest.yml"


class TargetCase(NamedTuple):
    id: str
    generated: bool
    current: bool
    """It was generated from the target as it is now."""


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    """Zoto's id for it, `<kind>:<name>`."""
    anchor: str
    """The manifest."""
    path: str = ""
    span: Span | None = None
    recorded_hash: str | None = None
    """None for a target that is new since the manifest."""
    current_hash: str | None = None
    """None for a target that has been removed."""
    recorded_surface: Mapping[str, str] = field(default_factory=dict)
    current_surface: Mapping[str, str] = field(default_factory=dict)
    cases: tuple[TargetCase, ...] = ()
    has_evals: bool = False
    problem: Finding | None = None

    @property
    def state(self) -> str:
        if self.recorded_hash is None:
            return "new"
        if self.current_hash is None:
            return "removed"
        return "unchanged" if self.current_hash == self.recorded_hash else "changed"

    @property
    def id(self) -> str:
        return f"{self.anchor}#{self.name}"
