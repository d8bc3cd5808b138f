"""Small phrases that messages share."""

from __future__ import annotations

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], *, most: int = 8, quote: str = "`") -> str:
    words = [f"{quote}{name}{quote}" for name in names]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def points(value: float, *, signed: bool = False) -> str:
    return f"{round(value, 1) + 0:{'+' if signed else ''}.1f}".removesuffix(".0")


def one_line(text: str) -> str:
    return " ".join(text.split())
