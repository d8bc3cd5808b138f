"""The signs that a criterion repeats a sentence of its task, and what each counts for."""

from __future__ import annotations

from operator import mul
from typing import NamedTuple


class Signs(NamedTuple):
    gist_covered: float
    """How much of the criterion's name, or of its opening, the sentence holds."""
    sentence_covered: float
    """How much of the sentence the criterion holds."""
    shared_weight: float
    """How many words they share, the task's topic counting for less."""
    shared_pairs: float
    """How many pairs of those follow each other in both."""
    mirrored_peers: float
    """How far the other criteria repeat instructions too."""
    prescribes: float
    """The sentence has a word such as "must", "only" or "use"."""
    means_lacking: float
    """The criterion rewards using something, and the sentence does not say to use anything."""
    both_forbid: float
    only_criterion_forbids: float
    value_lacking: float
    """The criterion also needs an exact value that the task does not give."""
    leading_value_lacking: float
    """That value stands in its first sentence."""
    gist_lacking: float
    """How many words of its name or opening are nowhere in the task."""
    criterion_length: float
    file_exists: float
    """It checks that a file is there."""
    about_a_file: float
    """Both name a file, so the words that they share may only describe it."""


class Model(NamedTuple):
    weights: Signs
    bias: float

    def score(self, signs: Signs) -> float:
        """The log of the odds that the criterion bleeds."""
        return self.bias + float(sum(map(mul, signs, self.weights)))


# The scores from which an echo is an error, or advice.
SURE = 0.55
SURE_IN_A_REQUEST = 1.3
LIKELY = -1.4

# A logistic regression on model-labelled criteria. tools/fit_bleeding.py prints it, and validates it.
FITTED = Model(
    weights=Signs(
        gist_covered=1.95,
        sentence_covered=1.59,
        shared_weight=0.96,
        shared_pairs=0.38,
        mirrored_peers=3.42,
        prescribes=0.46,
        means_lacking=-0.71,
        both_forbid=1.1,
        only_criterion_forbids=-1.04,
        value_lacking=-0.77,
        leading_value_lacking=-1.27,
        gist_lacking=-0.93,
        criterion_length=-1.26,
        file_exists=-1.98,
        about_a_file=-0.93,
    ),
    bias=-0.84,
)
