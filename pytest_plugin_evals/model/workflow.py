"""A CI workflow of the repository."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_plugin_evals.model.source import Prose, Span


@dataclass(frozen=True, eq=False)
class Trigger:
    event: str
    """In the host's own words, such as `pull_request` or `web`."""
    recurring: bool
    """It is a push, a pull request or a schedule."""
    span: Span | None = None


@dataclass(frozen=True, eq=False)
class Tolerance:
    """A setting that keeps a run green when a step fails."""

    key: str
    span: Span
    certain: bool = True
    """False where it depends on an expression or on the exit code."""


@dataclass(frozen=True, eq=False)
class Step:
    job: str
    triggers: tuple[Trigger, ...]
    """The events on which its conditions may let it run."""
    script: Prose | None = None
    action: Prose | None = None
    tolerances: tuple[Tolerance, ...] = ()
    followers: tuple[Step, ...] = ()
    """Later steps that read whether it failed."""


@dataclass(frozen=True, eq=False)
class Workflow:
    anchor: str
    load: Callable[[], tuple[Step, ...]] = tuple
    list_all: Callable[[], Sequence[Workflow]] = tuple
    """Every workflow of its repository, itself included."""

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Raises `Unreadable`."""
        return self.load()

    @property
    def id(self) -> str:
        return self.anchor

    @property
    def name(self) -> str:
        return self.anchor.rpartition("/")[2]
