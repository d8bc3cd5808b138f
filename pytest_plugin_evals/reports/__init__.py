"""One module for each output format. The suffix of a report's path picks it."""

from __future__ import annotations

import importlib
from pathlib import Path

from pytest_plugin_evals.engine.results import Results
from pytest_plugin_evals.model.errors import UsageError

_MODULES = {".json": "json_report", ".sarif": "sarif", ".md": "markdown", ".html": "html"}


def check_destination(path: Path) -> None:
    """Refuse before the run what is sure to fail after it."""
    if path.suffix.lower() not in _MODULES:
        raise UsageError(f"--plugin-evals-report: {path} must end in one of {', '.join(_MODULES)}.")
    if path.is_dir():
        raise UsageError(f"--plugin-evals-report: {path} cannot be written: it is a folder.")


def write_report(path: Path, results: Results) -> None:
    text = importlib.import_module(f"{__name__}.{_MODULES[path.suffix.lower()]}").render(results)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UsageError(f"--plugin-evals-report: {path} cannot be written: {error.strerror}.") from None
