"""Exact values that a criterion rewards and the task spells out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from pytest_plugin_evals.analysis.bleeds.bleed import Bleed, Form, one_line
from pytest_plugin_evals.analysis.bleeds.demands import Demand
from pytest_plugin_evals.analysis.bleeds.matching import fold
from pytest_plugin_evals.analysis.bleeds.passages import Role
from pytest_plugin_evals.analysis.bleeds.stance import Stance
from pytest_plugin_evals.analysis.bleeds.task import Sentence, Task
from pytest_plugin_evals.analysis.bleeds.values import Kind, Value, is_template
from pytest_plugin_evals.analysis.bleeds.words import terms

_UP_TO_VALUE = r"(?:\s+(?:the|an?|our|only|script|tool|library|command|flag))*[\s:*_`\"'“‘]*\Z"
_USE = r"us(?:e|es|ed|ing)|via|through|runs?|running|calls?|calling|invok\w+|execut\w+|prefer\w*|pass(?:es)?"
_AS_MEANS = re.compile(rf"\b(?:{_USE}){_UP_TO_VALUE}", re.IGNORECASE)
_AS_MANNER = re.compile(rf"\b(?:with|written in|switch\w* to|migrat\w+ to){_UP_TO_VALUE}", re.IGNORECASE)
_IS_USED = re.compile(r"[*`\"'”’]*\s+(?:\w+\s+)?(?:is|are|must be|should be)\s+(?:used|run|called|passed|invoked)\b")
_AS_PLACE = re.compile(
    rf"(?:^|\b(?:in|inside|within|of|for|on|from|about|into|under|that)){_UP_TO_VALUE}", re.IGNORECASE
)
_AS_TARGET = re.compile(r"\b(?:in|to|on)\s+[*_`]*\Z")
_AS_FEATURE = re.compile(
    r"\b(?:add|implement|support|make|document|remove|rename|fix|test)\s+(?:an?|the|our)\s+(?:new\s+)?`?\Z",
    re.IGNORECASE,
)
_OF_THE_PAST = re.compile(
    r"\b(?:ran|tried|used to|was|were|fail(?:s|ed|ing)|crash\w*|hangs|broke\w*|errors?|currently|when (?:I|we))\b",
    re.IGNORECASE,
)
_ERROR_NAME = re.compile(r"\w(?:Error|Exception)$")
_SCRIPT = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".ps1")
_QUOTES = "`\"'“‘*"
_CUE_WIDTH = 40


class Strength(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """Worth naming only if the sentence around it is echoed too."""
    LIKELY = 2
    SURE = 3


class Literal(NamedTuple):
    demand: Demand
    value: Value
    sentence: Sentence
    start: int
    end: int
    strength: Strength

    def bleed(self, task: Task, *, sure: bool) -> Bleed:
        spans = task.prose.span(self.start, self.end), self.demand.prose.span(self.value.start, self.value.end)
        text, kind = one_line(self.value.text), self.value.kind
        return Bleed(self.demand.criterion, text, *spans, sure, Form.LITERAL, kind, self.is_as_written(task))

    @property
    def is_telling(self) -> bool:
        """Whether it says more than the words around it would."""
        return self.value in self.demand.leading_values and not self.value.is_plain_word

    def is_as_written(self, task: Task) -> bool:
        return fold(task.text[self.start : self.end]) == fold(self.value.text)


def literals(task: Task, demand: Demand) -> Iterator[Literal]:
    """The strongest place of each value that the task's prose endorses."""
    seen = set()
    for value in demand.values:
        if value.text in seen or not _can_earn_points(demand, value) or not task.says(value.text):
            continue
        seen.add(value.text)
        places = (Literal(demand, value, *place, Strength.NONE) for place in task.places_of(value.text))
        judged = (place._replace(strength=_strength(task, place)) for place in places)
        best = max(judged, key=lambda literal: literal.strength, default=None)
        if best and best.strength:
            yield best


def _can_earn_points(demand: Demand, value: Value) -> bool:
    """A file or a product is what the work is about, unless it is the means of doing it."""
    if value.kind is Kind.FILE:
        return value.text.endswith(_SCRIPT) and is_means(demand.text, value.start, value.end)
    if value.kind is Kind.PRODUCT:
        return _is_choice(demand.text, value.start, value.end)
    return True


def is_means(text: str, start: int, end: int) -> bool:
    return _follows(_AS_MEANS, text, start) or bool(_IS_USED.match(text, end))


def _is_choice(text: str, start: int, end: int) -> bool:
    """The words "port it to Vitest" pick a tool, and "add it to our Django app" do not."""
    if text[max(0, start - 4) : start].endswith((" a ", " an ")):
        return False  # as in "run a Python script"
    ends_phrase = not text[end : end + 3].strip("*_`")[:1].strip(".,;\n")
    return (
        is_means(text, start, end)
        or _follows(_AS_MANNER, text, start)
        or (ends_phrase and _follows(_AS_TARGET, text, start))
    )


def _follows(cue: re.Pattern[str], text: str, start: int) -> bool:
    return bool(cue.search(text, max(0, start - _CUE_WIDTH), start))


def _strength(task: Task, place: Literal) -> Strength:
    value = place.value
    if place.sentence.stance_at(place.start) is Stance.RULED_OUT or not _is_meant(task, place):
        return Strength.NONE
    lacking = [other for other in place.demand.values if other.kind.is_exact and not task.says(other.text)]
    if value.kind in (Kind.FLAG, Kind.COMMAND, Kind.PATTERN):
        return _technique_strength(task, place, len(lacking))
    return Strength.NONE if lacking else _name_strength(task, place)


def _is_meant(task: Task, place: Literal) -> bool:
    """Plain words can meet by chance: "it was fixed in March" does not fill in `Fixed in <sha>`."""
    found = task.text[place.start : place.end]
    if not is_template(place.value.text) or "<" in found or "{" in found:
        return True
    if place.value.text.count("/") > 1:
        return False  # a path that fits the template is just a file to write
    return _is_marked(task, place) or (_is_ordered(place) and not found.replace(" ", "").isalpha())


def _is_marked(task: Task, place: Literal) -> bool:
    return place.start > 0 and task.text[place.start - 1] in _QUOTES


def _is_ordered(place: Literal) -> bool:
    return place.sentence.passage.role is Role.INSTRUCTION


def _technique_strength(task: Task, place: Literal, lacking: int) -> Strength:
    """A flag, command or pattern is a way of doing things wherever it stands, unless it tells what went wrong."""
    value = place.value
    if _is_subject(task, place):
        return Strength.NONE
    if value not in place.demand.leading_values and lacking:
        return Strength.POSSIBLE
    if lacking > 1 or (lacking and value.kind is Kind.COMMAND):
        return Strength.POSSIBLE
    if _is_ordered(place):
        return Strength.SURE if _unanswered(task, place) <= 4 or value.kind is Kind.FLAG else Strength.LIKELY
    if lacking or _unanswered(task, place) > 2:
        return Strength.POSSIBLE
    is_convention = place.is_as_written(task) and not _OF_THE_PAST.search(place.sentence.text)
    return Strength.SURE if is_convention else Strength.LIKELY


def _is_subject(task: Task, place: Literal) -> bool:
    """A flag that the task asks to have built is what the work is about."""
    text, value = place.demand.text, place.value
    if is_means(text, value.start, value.end):
        return False
    comes_first = value.start <= 1 and _unanswered(task, place) > 1
    return comes_first or (value.kind is Kind.FLAG and _follows(_AS_FEATURE, task.text, place.start))


def _name_strength(task: Task, place: Literal) -> Strength:
    """A name, a figure or a wording bleeds when the criterion asks for little else."""
    demand, value = place.demand, place.value
    unanswered = _unanswered(task, place)
    told_to_use = is_means(task.text, place.start, place.end) or (
        _is_ordered(place) and _follows(_AS_MANNER, task.text, place.start)
    )
    if value not in demand.leading_values or demand.prohibits:
        return Strength.NONE
    if value.kind is Kind.FILE:
        return Strength.SURE if told_to_use and _is_ordered(place) and unanswered <= 4 else Strength.NONE
    if value.kind is Kind.PRODUCT:
        chosen = _is_ordered(place) and _is_choice(task.text, place.start, place.end)
        return Strength.SURE if chosen and unanswered <= 1 else Strength.NONE
    if unanswered > 2 or (value.is_plain_word and len(demand.point) > 6):
        return Strength.POSSIBLE
    if _ERROR_NAME.search(value.text) and not unanswered:
        return Strength.SURE
    if value.is_plain_word and not (told_to_use or _is_marked(task, place) or value.text[0].isupper()):
        return Strength.NONE
    if value.kind is Kind.CODE:
        return _code_strength(task, place, told_to_use, unanswered)
    is_whole_point = not unanswered and len(demand.point.difference(terms(value.text))) <= 2
    if _is_ordered(place) or (_is_marked(task, place) and " " in value.text and is_whole_point):
        return Strength.SURE
    return Strength.LIKELY if _is_marked(task, place) and not unanswered else Strength.POSSIBLE


def _code_strength(task: Task, place: Literal, told_to_use: bool, unanswered: int) -> Strength:
    """The name of an input is shared by any task and its criteria. It earns points when it is the thing to use."""
    demand, value = place.demand, place.value
    rewards_use = is_means(demand.text, value.start, value.end)
    if not rewards_use and _follows(_AS_PLACE, demand.text, value.start):
        return Strength.NONE
    is_annotation = value.text.startswith("@") and "/" not in value.text
    if _is_ordered(place) and (told_to_use or is_annotation or (not unanswered and (rewards_use or "=" in value.text))):
        return Strength.SURE
    if told_to_use and rewards_use and not _OF_THE_PAST.search(place.sentence.text):
        return Strength.LIKELY
    return Strength.POSSIBLE if unanswered else Strength.LIKELY


def _unanswered(task: Task, place: Literal) -> int:
    """How many words of the criterion's point are nowhere in the task, its verb and the value aside."""
    demand = place.demand
    verb = terms(demand.text.partition(" ")[0]) if demand.starts_with_verb else []
    return sum(term not in task.holders for term in demand.point.difference(terms(place.value.text), verb))
