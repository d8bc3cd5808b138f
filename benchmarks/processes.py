"""Time whole processes in turn, so that both sides of a ratio meet the same machine."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Command(NamedTuple):
    folder: Path
    arguments: Sequence[str]
    python: str | None = sys.executable


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def side_by_side(*commands: Command, rounds: int) -> list[Cost]:
    """The median of several rounds."""
    table = [[_run(command) for command in commands] for _ in range(rounds)]
    columns = zip(*table, strict=True)
    return [Cost(median(cost.seconds for cost in costs), median(cost.megabytes for cost in costs)) for costs in columns]


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in ("CI", "PYTHONDONTWRITEBYTECODE")}
    return kept | {"PYTHONPATH": str(Path(__file__).parent), "COLUMNS": "120"}


def _run(command: Command) -> Cost:
    arguments = [*filter(None, [command.python]), *command.arguments]
    started = time.perf_counter()
    process = subprocess.Popen(arguments, cwd=command.folder, env=environment(), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(arguments)} exited with {process.returncode} in {command.folder}")
    return Cost(seconds, usage.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024))
