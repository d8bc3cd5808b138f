"""A place where a task gives away what a criterion rewards."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from pytest_plugin_evals.analysis.bleeds.values import Kind
from pytest_plugin_evals.model.scenario import Criterion
from pytest_plugin_evals.model.source import Span


class Form(Enum):
    LITERAL = "literal-in-task"
    ECHO = "instruction-in-task"
    PATTERN = "pattern-in-task"
    INPUT = "value-in-input"
    SKILL_TEXT = "pattern-in-skill"


class Bleed(NamedTuple):
    criterion: Criterion
    text: str
    """What is given away, on one line."""
    in_task: Span
    """Where it stands: in the task, or for the forms that say so, in an input or a skill."""
    in_criterion: Span
    sure: bool
    form: Form
    kind: Kind = Kind.WORDING
    as_written: bool = True
    """False where the task fills in a template."""
    reasons: tuple[str, ...] = ()
    """What else points to it, each as a clause."""
