"""Load our modules past pytest's assertion rewriter.

pytest rewrites every module of an installed plugin and ignores the bytecode that the installer compiled, so each run
in a fresh CI environment would compile this package again.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder


class _PlainFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_plugin_evals.") else None


def import_plainly() -> Callable[[], None]:
    """Returns the function that undoes it."""
    finder = _PlainFinder()
    sys.meta_path.insert(0, finder)
    return lambda: sys.meta_path.remove(finder) if finder in sys.meta_path else None
