"""A CI workflow of the repository."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Workflow:
    anchor: str

    @property
    def id(self) -> str:
        return self.anchor

    @property
    def name(self) -> str:
        return self.anchor.rpartition("/")[2]
