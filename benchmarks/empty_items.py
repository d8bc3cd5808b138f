"""The floor: a pytest plugin that collects as many items as ours would, each of which does nothing."""

from collections.abc import Iterator
from pathlib import Path

import pytest


class EmptyItem(pytest.Item):
    def runtest(self) -> None:
        pass


class EmptyFile(pytest.File):
    def collect(self) -> Iterator[EmptyItem]:
        for number in range(int(self.path.read_text())):
            yield EmptyItem.from_parent(self, name=f"item{number}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> EmptyFile | None:
    return EmptyFile.from_parent(parent, path=file_path) if file_path.name == "items.txt" else None
