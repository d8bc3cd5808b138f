"""`plugin-evals.lock`: what was accepted. The manual describes the format."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pytest_plugin_evals.model.errors import Unreadable, UsageError
from pytest_plugin_evals.model.history import Contract
from pytest_plugin_evals.model.run import Arm, Repeat
from pytest_plugin_evals.text import limits
from pytest_plugin_evals.text.document import Node
from pytest_plugin_evals.text.json_text import parse_json
from pytest_plugin_evals.text.tree import Tree

LOCK_NAME = "plugin-evals.lock"
VERSION = 1
_CONFLICT = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
T = TypeVar("T")


class Identity(NamedTuple):
    """Enough to know an established scenario again under another name."""

    name: str
    suite: str
    task: str | None = None
    sketch: str | None = None


class RecordedLift(NamedTuple):
    model: str
    baseline: Arm
    with_plugin: Arm
    task: str
    rubric: str
    skill: str
    time: str | None = None
    """That of the run, where it recorded one."""


@dataclass
class Entry:
    established: Identity | None = None
    unchecked: tuple[str, ...] = ()
    known: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each rule, the fingerprints of its accepted findings, each with a note for the reader of a diff."""
    contract: Contract | None = None
    lift: tuple[RecordedLift, ...] = ()


@dataclass
class Lock:
    scenarios: dict[str, Entry] = field(default_factory=dict)
    others: dict[str, Entry] = field(default_factory=dict)
    """Plugins, skills, workflows and Zoto targets."""
    explicit_only: set[str] = field(default_factory=set)


def read_lock(tree: Tree) -> Lock | None:
    if not tree.exists(LOCK_NAME):
        return None
    try:
        source = tree.read(LOCK_NAME, limits.RECORD_BYTES)
        if conflict := _CONFLICT.search(source.text):
            raise Unreadable(LOCK_NAME, "holds an unresolved merge conflict", source.span(*conflict.span()))
        return parse_lock(parse_json(source))
    except Unreadable as error:
        raise UsageError(f"{error}. It was left alone: mend it, or restore it from git.") from None


def parse_lock(document: Node) -> Lock:
    version = _typed(document["version"], int)
    if version > VERSION:
        raise UsageError(
            f"{LOCK_NAME} has format version {version}, which is newer than this release reads ({VERSION}). "
            "It was left alone: upgrade pytest-plugin-evals."
        )
    if version != VERSION:
        raise Unreadable(LOCK_NAME, f"has the unknown format version {version}", document["version"].span)
    _only(document, "version", "scenarios", "others", "explicit_only")
    return Lock(
        {key: _entry(node) for key, node in _mapping(document["scenarios"])},
        {key: _entry(node) for key, node in _mapping(document["others"])},
        set(_texts(document["explicit_only"])),
    )


def _entry(node: Node) -> Entry:
    _only(node, "established", "unchecked", "known", "contract", "lift")
    identity, contract = node["established"], node["contract"]
    return Entry(
        Identity(*_required(identity, "name", "suite"), *_optional(identity, "task", "sketch"))
        if "established" in node
        else None,
        _texts(node["unchecked"]),
        {rule: {key: _typed(note, str) for key, note in _mapping(notes)} for rule, notes in _mapping(node["known"])},
        _contract(contract) if "contract" in node else None,
        tuple(map(_lift, _list(node["lift"]))),
    )


def _contract(node: Node) -> Contract:
    text, shared = _required(node, "text", "shared")
    return Contract(_texts(node["values"]), text, shared, *_optional(node, "skill", "skill_path", "description"))


def _lift(node: Node) -> RecordedLift:
    model, task, rubric, skill = _required(node, "model", "task", "rubric", "skill")
    baseline, with_plugin = _arm(node["baseline"]), _arm(node["with_plugin"])
    return RecordedLift(model, baseline, with_plugin, task, rubric, skill, *_optional(node, "time"))


def _arm(node: Node) -> Arm:
    errors = {key: _typed(error, str) for key, error in _mapping(node["errors"])}
    scores = _list(node["scores"]) or [node["scores"][0]]
    repeats = (Repeat(_score(score), errors.get(str(index))) for index, score in enumerate(scores))
    return Arm(tuple(repeats), {name: _score(share) for name, share in _mapping(node["criteria"])})


def _damaged(node: Node, fault: str) -> Unreadable:
    return Unreadable(LOCK_NAME, f"is damaged: `{'.'.join(map(str, node.keys)) or 'the top level'}` {fault}", node.span)


def _typed(node: Node, kind: type[T]) -> T:
    if not isinstance(node.value, kind):
        raise _damaged(node, "is missing or of the wrong type")
    return node.value


def _score(node: Node) -> float:
    if node.number is None:
        raise _damaged(node, "is not a score")
    return node.number


def _only(node: Node, *keys: str) -> None:
    # Writing the lock again would drop an unknown key in silence.
    for key in _typed(node, dict):
        if key not in keys:
            raise _damaged(node[key], "is not a known key")


def _required(node: Node, *keys: str) -> list[str]:
    return [_typed(node[key], str) for key in keys]


def _optional(node: Node, *keys: str) -> list[str | None]:
    return [_typed(node[key], str) if key in node else None for key in keys]


def _mapping(node: Node) -> list[tuple[str, Node]]:
    return [] if node.value is None else [(key, node[key]) for key in _typed(node, dict)]


def _list(node: Node) -> list[Node]:
    return list(node) if node.value is None or _typed(node, list) else []


def _texts(node: Node) -> tuple[str, ...]:
    return tuple(_typed(item, str) for item in _list(node))


def lock_text(lock: Lock) -> str:
    sections = {
        "scenarios": {key: _entry_data(entry) for key, entry in lock.scenarios.items() if entry != Entry()},
        "others": {key: _entry_data(entry) for key, entry in lock.others.items() if entry != Entry()},
        "explicit_only": sorted(lock.explicit_only),
    }
    text = json.dumps({"version": VERSION, **_filled(sections)}, indent=2, sort_keys=True, ensure_ascii=False)
    # A file name that is not UTF-8 holds lone surrogates, which JSON can only spell as escapes.
    return text.encode("utf-8", "backslashreplace").decode() + "\n"


def _entry_data(entry: Entry) -> dict[str, Any]:
    lifts = [
        {**_filled(lift._asdict()), "baseline": _arm_data(lift.baseline), "with_plugin": _arm_data(lift.with_plugin)}
        for lift in sorted(entry.lift, key=lambda lift: lift.model)
    ]
    return _filled(
        {
            "established": entry.established and _filled(entry.established._asdict()),
            "unchecked": sorted(entry.unchecked),
            "known": _filled(entry.known),
            "contract": entry.contract and _filled(entry.contract._asdict()),
            "lift": lifts,
        }
    )


def _arm_data(arm: Arm) -> dict[str, Any]:
    errors = {str(index): repeat.error for index, repeat in enumerate(arm.repeats) if repeat.error}
    return _filled({"scores": arm.scores, "errors": errors, "criteria": dict(arm.criteria)})


def _filled(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value not in (None, (), [], {})}


def write_lock(root: str, lock: Lock) -> None:
    """Replace the file in one step, so that an interrupted accept leaves the old lock whole."""
    target = Path(root, LOCK_NAME).resolve()
    draft = target.with_name(f".{LOCK_NAME}.{os.getpid()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(lock_text(lock).encode())
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UsageError(f"{target} cannot be written: {error.strerror}") from None
