"""Credentials and personal data in text.

Each detector goes from cheap to dear: a keyword, a pattern, then a judgement of whether the value is made up.
"""

from __future__ import annotations

from functools import lru_cache

from pytest_plugin_evals.analysis.live_data import assignments, people, systems, tokens
from pytest_plugin_evals.analysis.live_data.detector import Detector, LiveData, detect

__all__ = ["LONGEST_REMEMBERED", "LiveData", "find_live_data", "is_literal_credential"]

LONGEST_REMEMBERED = 32_000
"""A text up to this length is searched once, however many rules and findings ask about it in a row."""

# Where two find the same text and are equally sure, the earlier one names it.
_CREDENTIALS: tuple[Detector, ...] = (*tokens.DETECTORS, *assignments.DETECTORS)
_EVERYTHING = (*_CREDENTIALS, *people.DETECTORS, *systems.DETECTORS)


def find_live_data(text: str) -> list[LiveData]:
    """The sensitive stretches of a text, in order and never overlapping. Takes linear time on any input."""
    return list(_remembered(text)) if len(text) <= LONGEST_REMEMBERED else detect(text, _EVERYTHING)


@lru_cache(maxsize=128)
def _remembered(text: str) -> list[LiveData]:
    return detect(text, _EVERYTHING)


def is_literal_credential(key: str, value: str) -> bool:
    """Whether a setting holds a credential itself, rather than a reference to one or a placeholder.

    `key` is the name of a variable or a header, or the argument before this one.
    """
    return bool(detect(f'"{key}": "{value}"', _CREDENTIALS)) or assignments.is_set_outright(key, value)
