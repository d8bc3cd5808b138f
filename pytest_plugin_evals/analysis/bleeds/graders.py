"""Machine checks, which need no interpreting: a pattern or exact text that the task itself satisfies."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from pytest_plugin_evals.analysis.bleeds.bleed import Bleed, Form
from pytest_plugin_evals.analysis.bleeds.cues import Mention
from pytest_plugin_evals.analysis.bleeds.matching import occurrences
from pytest_plugin_evals.analysis.bleeds.passages import Role
from pytest_plugin_evals.analysis.bleeds.task import Task
from pytest_plugin_evals.analysis.bleeds.values import FILE_NAME
from pytest_plugin_evals.model.scenario import Criterion, Pattern
from pytest_plugin_evals.model.source import Prose, Source
from pytest_plugin_evals.model.wording import one_line
from pytest_plugin_evals.text import javascript

# A pattern that finds something here checks a shape, such as "a number" or "a list", which no task can give away.
_ANY_TEXTS = (
    "",
    "# Lorem\n\nIpsum dolor sit amet, 12 of the 3450 elit: sed (do) eiusmod. Is it tempor?\n\n- ut\n1. et a labore\n",
    "Quia voluptas " * 150,
)
_CARRIED_OVER = re.compile(
    r"\b(?:carr(?:y|ies|ied)|preserv\w+|keeps|kept|retain\w*|reuses?d?|unchanged)\b", re.IGNORECASE
)
_IDENTIFIER = re.compile(r"(?=.*\d)[\da-f-]{8,}|[\d,.]+", re.IGNORECASE)
_MOST_MATCHES = 20
_WIDEST = 80


def grader_bleed(task: Task, criterion: Criterion) -> Bleed | None:
    if criterion.forbids:
        return None
    with suppress(javascript.BadPattern, javascript.RunawayPattern):  # `structure` reports these
        if criterion.pattern and _is_selective(criterion.pattern):
            return _in_task(task, criterion, criterion.pattern.expression, Form.PATTERN)
    if criterion.literal and sum(map(str.isalnum, criterion.literal.value)) > 1:
        return _in_task(task, criterion, criterion.literal, Form.LITERAL)
    return None


def skill_text_bleed(criterion: Criterion, sources: Iterable[Source]) -> Bleed | None:
    """A loaded skill stands in the transcript, so a pattern that matches it passes whatever the agent does."""
    pattern = criterion.pattern
    if criterion.forbids or not pattern or not pattern.on_trace:
        return None
    with suppress(javascript.BadPattern, javascript.RunawayPattern):
        for source in sources if _is_selective(pattern) else ():
            for start, end in _search(pattern, source.text, most=1):
                span = source.span(*_quotable(source.text, start, end))
                return Bleed(criterion, one_line(span.text), span, pattern.expression.whole(), False, Form.SKILL_TEXT)
    return None


def _is_selective(pattern: Pattern) -> bool:
    return not any(_search(pattern, text, most=1) for text in _ANY_TEXTS)


def _search(pattern: Pattern, text: str, most: int) -> list[tuple[int, int]]:
    return javascript.search(pattern.expression.value, pattern.flags, text, most)


def _in_task(task: Task, criterion: Criterion, check: Prose, form: Form) -> Bleed | None:
    """The author's own words are searched first, and then the task with the input that it quotes."""
    for text in dict.fromkeys((task.own_words, task.text)):
        if criterion.pattern and form is Form.PATTERN:
            matches = _search(criterion.pattern, text, _MOST_MATCHES)
        else:
            matches = list(islice(occurrences(text, check.value), _MOST_MATCHES))
        for start, end in matches:
            if not _starts_inside_word(text, start) and not _only_names_a_file(text, start, end):
                start, end = _quotable(text, start, end)
                said = Mention(task.text, start, end)
                spans = task.prose.span(start, end), check.whole()
                if text is not task.own_words:
                    return Bleed(criterion, one_line(said.words), *spans, False, Form.INPUT)
                is_datum = _is_datum(task, criterion, said) or (form is Form.LITERAL and _is_topic(check.value, said))
                return Bleed(criterion, one_line(said.words), *spans, not is_datum, form)
    return None


def _is_datum(task: Task, criterion: Criterion, said: Mention) -> bool:
    """The user's own bucket, id or limit has to be in the task, and the check only sees that it is not lost."""
    if _CARRIED_OVER.search(criterion.name) or _IDENTIFIER.fullmatch(said.words):
        return True
    in_story = any(part.role is Role.STORY and part.start <= said.start < part.end for part in task.passages)
    return in_story and said.words.islower() and not said.words.startswith("-") and not said.is_choice


def _is_topic(literal: str, said: Mention) -> bool:
    """A task about Slack or a sync says so in passing, whether or not a field must be `SLACK` or `sync`."""
    in_passing = literal.isalpha() and not said.is_marked and not (said.is_means and said.is_choice)
    return in_passing and (said.words.islower() or (literal.isupper() and not said.words.isupper()))


def _starts_inside_word(text: str, start: int) -> bool:
    edge = text[max(0, start - 1) : start + 1]
    return start > 0 and edge.isascii() and edge.isalnum()


def _only_names_a_file(text: str, start: int, end: int) -> bool:
    names = FILE_NAME.finditer(text, max(0, start - _WIDEST), end + _WIDEST)
    name = next((name for name in names if name.start() <= start and end <= name.end()), None)
    return name is not None and not Mention(text, *name.span()).is_means


def _quotable(text: str, start: int, end: int) -> tuple[int, int]:
    """A lookahead matches no text at all, and `[^]*` far too much: show the start of what is there."""
    if 0 < end - start <= _WIDEST and text[start:end].strip():
        return start, end
    rest = text[start:].lstrip()
    start = len(text) - len(rest)
    return start, start + len(rest[:_WIDEST].partition("\n")[0].rstrip())
