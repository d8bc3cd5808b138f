"""A place where a task gives away what a criterion rewards."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_plugin_evals.model.scenario import Criterion
from pytest_plugin_evals.model.source import Span


@dataclass(frozen=True)
class Bleed:
    criterion: Criterion
    text: str
    """What is given away, on one line."""
    in_task: Span
    in_criterion: Span
    sure: bool
