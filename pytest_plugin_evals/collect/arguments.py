"""What pytest's command line means to us."""

from __future__ import annotations

import os
import re
from pathlib import Path

import pytest

from pytest_plugin_evals.engine.checkout import Options
from pytest_plugin_evals.engine.workspace import Argument


def given_arguments(config: pytest.Config) -> dict[str, Argument]:
    """Each path or node id on the command line. `testpaths` is about the repository's own tests."""
    if config.args_source != pytest.Config.ArgsSource.ARGS:
        return {}
    split = {text: text.partition("::") for text in config.args}
    return {text: Argument(absolute(config, path), item or None) for text, (path, _, item) in split.items()}


def absolute(config: pytest.Config, path: str) -> Path:
    return Path(os.path.abspath(config.invocation_params.dir / os.path.expanduser(path)))


def options_of(config: pytest.Config) -> Options:
    return Options(
        runs=[str(absolute(config, path)) for path in config.option.plugin_evals_runs],
        base=config.option.plugin_evals_base,
        strict=config.option.plugin_evals_strict,
        accept=config.option.plugin_evals_accept,
        picked=_picks(config),
    )


def is_filtered(config: pytest.Config) -> bool:
    """Whether some items under the given paths may not run."""
    return any(getattr(config.option, name, None) for name in ("keyword", "markexpr", "deselect", "lf", "maxfail"))


def _picks(config: pytest.Config) -> bool:
    """A standing filter in `addopts`, or one that only leaves things out, singles nothing out."""
    typed = [str(argument) for argument in config.invocation_params.args]
    for flag, expression in (("-k", config.option.keyword), ("-m", config.option.markexpr)):
        is_typed = any(word == expression or (flag[1] in word and word.endswith(expression)) for word in typed)
        if expression and is_typed and not re.match(r"[\s(]*not\b", expression):
            return True
    return False
