"""A task in its parts: title, story, instructions and quoted input."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from pytest_plugin_evals.analysis.bleeds.stance import unquoted
from pytest_plugin_evals.text.markdown import code_blocks


class Role(Enum):
    TITLE = "title"
    STORY = "story"
    INSTRUCTION = "instruction"
    DATA = "data"
    """Code, logs and other input that the task quotes."""


class Passage(NamedTuple):
    """A sentence, a heading or a block of code."""

    start: int
    end: int
    role: Role
    listed: bool = False
    """It stands in a list."""
    specified: bool = False
    """It stands under a heading such as Requirements or Output."""
    quoted: bool = False
    """It stands in a block quote or a table, so it may be input or somebody's request."""


_LINE_START = (
    r"[ \t>]*(?:(?:[-*+•]|\d{1,3}[.)])[ \t]|\#{1,6}[ \t]|\||(?:---+|===+)[ \t]*$|\*\*[^*\n]{1,40}(?::\*\*|\*\*:))"
)
_BLOCK = re.compile(
    rf"""^[ \t>]*(?:(?P<hashes>\#{{1,6}})[ \t]+(?P<heading>[^\n]*)
      |(?P<bullet>(?:[-*+•]|\d{{1,3}}[.)])[ \t]+(?:\[[ x]\][ \t]+)?|\|)?
       (?P<body>[^\s>][^\n]*(?:\n(?!{_LINE_START})[ \t>]*[^\s>][^\n]*)*))""",
    re.MULTILINE | re.VERBOSE,
)
_SENTENCE_END = re.compile(r"""[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!etc\.)(?<!\.\.)[)*_"”]*\s+|[。！？]""")
_SPECIFYING = re.compile(
    r"\b(?:outputs?|deliver\w*|expect\w*|requirements?|constraints?|conventions?|criteria|instructions?|steps|rules"
    r"|guidelines|task|to do|goals?|objectives?|failure conditions)\b",
    re.IGNORECASE,
)
_VERBS = """
add address analyse analyze annotate announce answer append apply ask assess attach audit avoid begin build bump call
capture check choose cite classify close commit compare configure confirm convert copy cover create declare define
delete deliver demonstrate deploy describe design determine diagnose do document don't don’t draft emit enable end
ensure evaluate execute explain export expose extract favor favour fetch fill find finish fix flag follow format
generate get give go group handle identify implement import include insert install invoke keep label land leave limit
list load log make mark mention merge migrate move name never note offer open order organise organize output pass
perform pick pin place plan post prefer prefix prepare present preserve print produce propose provide publish push put
read rebase recommend record refactor release remember remove rename render replace reply report respond return review
rewrite run save say scan send set ship show sign sort specify split squash start state stick store structure submit
suggest summarise summarize switch tag take tell test treat try turn update upload use validate verify walk wrap write
"""
_KNOWN_VERBS = frozenset(_VERBS.split())
_CLAUSE_OPENER = re.compile(
    r"""[,:;—–-](?<!\w-)\s[\W_]{0,6}(?:(?:and|then|also|always|first|finally|now|just|only|so|but|[a-z]+ly),?\s){0,3}
    ([a-z'’]+)(?=[*_]{0,2}[\s:](?!(?:is|are|was|were|has|of)\s))""",
    re.VERBOSE,
)
_OBLIGATION = re.compile(
    r""" (?:must|should|shall|please|needs? to|ha(?:ve|s) to|(?:make|be) sure|(?:job|task|goal) is|(?:can|could) you"""
    r"""|(?:wants?|needs?|like|asked|asks) you|(?:is|are) (?:required|expected))\b"""
)
# No list holds every verb, but a bare word that opens a sentence and takes an object is one.
_ANY_IMPERATIVE = re.compile(
    r"(?!(?:In|On|At|For|From|With\w*|To|By|Of|If|When\w*|While|Where|After|Before|Since|Until|Once|And|But|So|Now|Then"
    r"|Today|Yesterday|Here|There|What|Which|Why|How|All|Both|Given|Under|Over|Across|Because|\w*(?:though|[^s]s|[^e]ed|ing|ly))\b)"
    r"[A-Z][a-z]+ (?:it|them|the|this|these|an?|all|each|every|our|my|your|with|using|via)\b"
)
_SHOWS_INPUT = re.compile(
    r"\b(?:review|fix|debug|explain|check|why|errors?|output|logs?|fail\w*|ran|current\w*|below|following|this)\b",
    re.IGNORECASE,
)
_COMMAND_LINES = re.compile(r"(?:[ \t]*(?:\$ )?[a-z./][\w./-]* [\w./-][^\n(){};]*(?:\n|\Z)){1,3}")
_ASKS_FOR_BLOCK = re.compile(
    r"\b(?:run|use|using|execute|call|reply|respond|answer|exactly|format|template|like|with|follow)"
    r"(?: (?:this|these|the following|the|exact|exactly|command|commands|format|template|form|line|it))*\W*$",
    re.IGNORECASE,
)
_LONGEST_ORDERED_BLOCK = 400


def passages(task: str, fixtures: Sequence[tuple[int, int]] = ()) -> list[Passage]:
    """Everything in the task but its inline fixtures, in order."""
    splitter, position = _Splitter(task), 0
    for start, end in [*sorted(fixtures), (len(task), len(task))]:
        splitter.read(position, max(position, start))
        position = max(position, end)
    return splitter.found


class _Splitter:
    def __init__(self, task: str) -> None:
        self.task = task
        self.found: list[Passage] = []
        self.specified = False
        self.ordered_list = False
        """The list being read was led in by an instruction."""

    def read(self, start: int, end: int) -> None:
        position = start
        for block in code_blocks(self.task[start:end]):
            self._prose(position, start + block.start)
            first, last = (start + offset for offset in block.body)
            is_order = last - first <= _LONGEST_ORDERED_BLOCK and self._asks_for(self.task[first:last])
            self.found.append(Passage(first, last, Role.INSTRUCTION if is_order else Role.DATA, False, self.specified))
            position = start + block.end
        self._prose(position, end)

    def _asks_for(self, block: str) -> bool:
        """Whether the sentence before a block says to run or follow it, rather than to work on it."""
        if not self.found or self.found[-1].role is not Role.INSTRUCTION:
            return False
        lead = self.task[self.found[-1].start : self.found[-1].end]
        if _ASKS_FOR_BLOCK.search(lead[-60:]):
            return True
        return lead.endswith(":") and bool(_COMMAND_LINES.fullmatch(block)) and not _SHOWS_INPUT.search(lead)

    def _prose(self, start: int, end: int) -> None:
        for block in _BLOCK.finditer(self.task, start, end):
            if block["hashes"]:
                is_title = not self.found
                self.specified = not is_title and bool(_SPECIFYING.search(block["heading"]))
                self.ordered_list = False
                self.found.append(Passage(*block.span("heading"), Role.TITLE if is_title else Role.STORY))
                continue
            listed = bool(block["bullet"])
            quoted = block["bullet"] == "|" or block[0].lstrip().startswith(">")
            for first, last, sentence in _sentences(block["body"], block.start("body")):
                is_order = self.specified or (listed and self.ordered_list) or _is_order(sentence)
                role = Role.INSTRUCTION if is_order else Role.STORY
                self.found.append(Passage(first, last, role, listed, self.specified, quoted))
            if not listed:
                self.ordered_list = self.found[-1].role is Role.INSTRUCTION


def _is_order(sentence: str) -> bool:
    is_label = len(sentence) < 40 and sentence.rstrip("*").endswith(":") and _SPECIFYING.search(sentence)
    if is_label or _ANY_IMPERATIVE.match(sentence):
        return True
    lowered = ", " + sentence.lower().replace("\n", " ").replace("*", "")
    return not _KNOWN_VERBS.isdisjoint(_CLAUSE_OPENER.findall(lowered)) or bool(_OBLIGATION.search(lowered))


def _sentences(paragraph: str, offset: int) -> Iterator[tuple[int, int, str]]:
    shadow, start = unquoted(paragraph.rstrip()), 0
    for stop in _SENTENCE_END.finditer(shadow):
        yield offset + start, offset + stop.start() + 1, shadow[start : stop.start()]
        start = stop.end()
    if start < len(shadow) or not start:
        yield offset + start, offset + len(shadow), shadow[start:]
