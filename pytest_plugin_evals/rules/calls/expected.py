"""Compare a call's input or result with what a check expects of it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pytest_plugin_evals.rules.calls.options import as_json
from pytest_plugin_evals.rules.calls.wording import shorten
from pytest_plugin_evals.text import javascript


def input_difference(expected: Mapping[str, Any], actual: Mapping[str, Any]) -> str | None:
    """The first difference, as a clause. Arguments that the check leaves out do not matter."""
    return _first_in_mapping(expected, actual, "input")


def result_difference(expected: Any, result: str) -> str | None:
    if not isinstance(expected, dict | list):
        return _difference({"contains": str(expected)}, result, "result")
    if _operator(expected) and _difference(expected, result, "result") is None:
        return None
    try:
        return _difference(expected, json.loads(result), "result")
    except (ValueError, RecursionError):
        return f"{_showing('result', result)}, which does not fit {shorten(as_json(expected))}"


def patterns_in(expected: Any) -> Iterator[str]:
    if _operator(expected) == "regex":
        yield expected["regex"]
    elif isinstance(expected, dict | list):
        for inner in expected.values() if isinstance(expected, dict) else expected:
            yield from patterns_in(inner)


def _operator(expected: Any) -> str | None:
    if isinstance(expected, dict) and len(expected) == 1:
        return next((key for key in ("contains", "regex") if isinstance(expected.get(key), str)), None)
    return None


def _difference(expected: Any, actual: Any, place: str) -> str | None:
    if isinstance(actual, str) and (operator := _operator(expected)):
        wanted = expected[operator]
        fits = wanted in actual if operator == "contains" else javascript.search(wanted, "", actual)
        verb = "hold" if operator == "contains" else "match"
        return None if fits else f"{_showing(place, actual)}, which does not {verb} `{wanted}`"
    if isinstance(expected, dict) and isinstance(actual, dict):
        return _first_in_mapping(expected, actual, place)
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        found = (_difference(item, actual[index], f"{place}[{index}]") for index, item in enumerate(expected))
        return next(filter(None, found), None)
    if expected == actual and isinstance(expected, bool) == isinstance(actual, bool):
        return None
    return f"{_showing(place, actual)}, not {shorten(as_json(expected))}"


def _showing(place: str, actual: Any) -> str:
    # A password is known, and masked, only by the key that stands right before it.
    return f"it has {place}: {shorten(as_json(actual))}"


def _first_in_mapping(expected: Mapping[str, Any], actual: Mapping[str, Any], place: str) -> str | None:
    found = (
        _difference(value, actual[key], f"{place}.{key}") if key in actual else f"`{place}` has no `{key}`"
        for key, value in expected.items()
    )
    return next(filter(None, found), None)
