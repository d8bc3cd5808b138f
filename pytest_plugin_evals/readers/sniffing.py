"""Tell what a JSON file among the evals is for, without parsing every one."""

from __future__ import annotations

from functools import lru_cache

from pytest_plugin_evals.model.errors import Unreadable
from pytest_plugin_evals.text.decoding import decode
from pytest_plugin_evals.text.tree import Tree

_HEAD_BYTES = 64 * 1024


def is_eval_folder(folder: str) -> bool:
    """Whether the folder, or one above it, is named `eval*`."""
    return folder.lower().startswith("eval") or "/eval" in folder.lower()


def mentions_key(tree: Tree, path: str, *keys: str) -> bool:
    head = _head(tree, path)
    return any(f'"{key}"' in head for key in keys)


@lru_cache(maxsize=64)
def _head(tree: Tree, path: str) -> str:
    try:
        with tree.open(path) as stream:
            return decode(stream.read(_HEAD_BYTES))
    except Unreadable:
        return ""
