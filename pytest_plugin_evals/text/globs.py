"""Globs over repository paths: `*` and `?` stay within a name, and `**` spans folders."""

from __future__ import annotations

from fnmatch import fnmatchcase

from pytest_plugin_evals.text.tree import Tree


def is_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def fixed_part(pattern: str) -> str:
    """The folders before the first wildcard."""
    parts = pattern.split("/")
    return "/".join(parts[: next((index for index, part in enumerate(parts) if is_glob(part)), len(parts))])


def covers(pattern: str, path: str) -> bool:
    """Whether the pattern fits the path, or a folder above it."""
    names = path.split("/")
    reached = {0}
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(names[at], part)}
        if not reached:
            return False
    return True


def _fits(name: str, part: str) -> bool:
    return name == part or fnmatchcase(name, part)


def expand(tree: Tree, pattern: str) -> list[str]:
    """The files that a path or glob covers."""
    start = fixed_part(pattern)
    if tree.is_file(start):
        return [start]
    return [path for path in tree.files_under(start) if covers(pattern, path)]
