"""Repository paths as plain strings, which cost far less than `pathlib` over thousands of scenarios."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator


def join(folder: str, relative: str) -> str:
    """Follow a path as an author wrote it, which may hold `./`, `../` or backslashes."""
    path = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    return "" if path == "." else path


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_within(path: str, folder: str) -> bool:
    if not folder:
        return not path.startswith(("/", "../")) and path != ".."
    return path == folder or path.startswith(folder + "/")


def relative_to(path: str, folder: str) -> str:
    return path[len(folder) + 1 :] if folder and is_within(path, folder) else path


def upwards(path: str) -> Iterator[str]:
    """The path itself, then each folder above it, up to the root."""
    while path:
        yield path
        path = parent(path)
    yield ""


def natural_order(name: str) -> str:
    """A sort key under which numbers go by value, so that 10 follows 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
