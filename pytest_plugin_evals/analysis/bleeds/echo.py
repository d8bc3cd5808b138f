"""A criterion beside the sentence that it comes closest to repeating, and whether that is a bleed."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import NamedTuple

from pytest_plugin_evals.analysis.bleeds.demands import Demand
from pytest_plugin_evals.analysis.bleeds.passages import Role
from pytest_plugin_evals.analysis.bleeds.signs import LIKELY, SURE, SURE_IN_A_REQUEST, Model, Signs
from pytest_plugin_evals.analysis.bleeds.task import Sentence
from pytest_plugin_evals.analysis.bleeds.values import Kind
from pytest_plugin_evals.analysis.bleeds.words import terms

_LEAVES_A_CHOICE = re.compile(r"^\W*(?:classify|choose|decide|determine|(?:\w+ ){1,2}whether)\b|\?$", re.IGNORECASE)


class Echo(NamedTuple):
    demand: Demand
    sentence: Sentence
    shared: frozenset[str]
    signs: Signs

    @property
    def shares_only_subject(self) -> bool:
        """As "Write a commit message" does with "The commit message has a body"."""
        demand = self.demand
        if demand.starts_with_verb or demand.prohibits or len(self.shared) > 3 or demand.gist <= self.shared:
            return False
        subject = list(takewhile(self.shared.__contains__, demand.wording))
        return self.shared == set(subject) and len(subject) < len(demand.wording)

    @property
    def shares_only_a_name(self) -> bool:
        """The humps of one identifier that both texts spell alike are for `literals` to judge."""
        names = (value.text for value in self.demand.values if value.kind is Kind.CODE)
        return any(name in self.sentence.text and self.shared <= set(terms(name)) for name in names)

    @property
    def disagrees(self) -> bool:
        """One of the two texts asks for what the other rules out."""
        demand, ruled_out = self.demand, self.sentence.ruled_out
        if demand.prohibits:
            return not ruled_out
        return demand.starts_with_verb and self.shared <= ruled_out and not self.shared.isdisjoint(demand.wording[:1])

    def is_likely(self, model: Model) -> bool:
        if model.score(self.signs) < LIKELY:
            return False
        return not (self.disagrees or self.shares_only_subject or self.shares_only_a_name)

    def is_sure(self, model: Model) -> bool:
        """However high the score, a story, a question, a list of choices or a part of the answer is no proof."""
        if self.sentence.passage.role is Role.STORY or _LEAVES_A_CHOICE.search(self.sentence.text):
            return False
        if self.signs.only_criterion_forbids or self.signs.leading_value_lacking or not self.is_likely(model):
            return False
        score = model.score(self.signs)
        return score >= SURE if self._is_specification else score >= SURE_IN_A_REQUEST and not self.signs.gist_lacking

    @property
    def _is_specification(self) -> bool:
        """A plain request shares its words with any criterion that is about it, so it has a higher bar to clear."""
        passage, signs = self.sentence.passage, self.signs
        is_laid_out = passage.listed or passage.specified or passage.role is Role.TITLE
        return is_laid_out or bool(signs.prescribes or signs.both_forbid)
