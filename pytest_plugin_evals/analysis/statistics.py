"""Welch's 95% interval for a difference of means. SciPy takes seconds to import, so it serves only as the test."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

Z_95 = 1.959964


def margin_of_difference(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Half the interval's width, or None unless both samples have repeats."""
    if min(len(first), len(second)) < 2:
        return None
    spreads = [(_variance(sample) / len(sample), len(sample) - 1) for sample in (first, second)]
    total = sum(spread for spread, _ in spreads)
    if total < 1e-12:
        return 0.0
    freedom = total**2 / sum(spread**2 / degrees for spread, degrees in spreads)
    return _t_quantile(freedom) * math.sqrt(total)


def _variance(sample: Sequence[float]) -> float:
    mean = sum(sample) / len(sample)
    return sum((value - mean) ** 2 for value in sample) / (len(sample) - 1)


@lru_cache(maxsize=1024)
def _t_quantile(freedom: float) -> float:
    """The 97.5% point of Student's t, by Newton's method from the normal's, which always lies below it."""
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi * freedom)
    quantile = Z_95
    for _ in range(50):
        density = scale * (1 + quantile**2 / freedom) ** (-(freedom + 1) / 2)
        step = (0.475 - density * quantile * _series(quantile**2 / (freedom + quantile**2), freedom)) / density
        quantile += step
        if abs(step) < 1e-9:
            break
    return quantile


def _series(x: float, freedom: float) -> float:
    """The hypergeometric 2F1((freedom + 1) / 2, 1; 3/2; x), through which the area from 0 to t follows its density."""
    total, term, index = 1.0, 1.0, 0
    while term > 1e-15 * total:
        term *= x * ((freedom + 1) / 2 + index) / (1.5 + index)
        total += term
        index += 1
    return total
