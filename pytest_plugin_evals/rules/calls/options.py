"""A check's keys, in whichever spelling the author chose."""

from __future__ import annotations

import json
from typing import Any

from pytest_plugin_evals.model.settings import Check
from pytest_plugin_evals.text import shell

TOOL_KINDS = ("mcp", "native-tool")
STEP_KINDS = (*TOOL_KINDS, "cli", "skill")

_SPELLINGS = {
    "tool": ("tool", "name"),
    "skill": ("name", "skill"),
    "text": ("text", "value"),
    "pattern": ("pattern", "regex", "value"),
    "nonempty": ("nonempty", "non_empty"),
    "sha256": ("sha256", "checksum"),
}


def option(check: Check, key: str, default: Any = None) -> Any:
    return next((check.options[name] for name in _SPELLINGS.get(key, (key,)) if name in check.options), default)


def steps_of(check: Check) -> list[str]:
    return [str(step) for step in option(check, "steps", ())]


def texts_of(check: Check) -> list[str]:
    text = option(check, "text")
    return [text] if isinstance(text, str) else list(text)


def command_of(check: Check) -> tuple[str, ...] | None:
    """Its words, or None unless it is exactly one command."""
    found = shell.commands(option(check, "command"))
    return (*found[0].words, *map(str, option(check, "args", ()))) if len(found) == 1 else None


def subject_of(check: Check) -> str:
    """What it is about, in a few words."""
    match check.kind:
        case "mcp" | "native-tool":
            return ".".join(filter(None, (option(check, "server"), option(check, "tool"))))
        case "cli":
            return " ".join(map(str, (option(check, "command"), *option(check, "args", ()))))
        case "call-sequence":
            return ", ".join(steps_of(check))
        case "interface-call-count":
            return ", ".join(f"{key} {check.options[key]}" for key in ("min", "max") if key in check.options)
        case "contains":
            return ", ".join(texts_of(check))
    return str(option(check, {"file": "path", "regex": "pattern"}.get(check.kind, "skill")))


def label_of(check: Check) -> str:
    return check.id or f"{check.kind}: {subject_of(check)}"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
