"""The headings of the plugin's text, and the numbered labels that it defines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pytest_plugin_evals.model.paths import is_within, relative_to
from pytest_plugin_evals.model.plugin import Plugin

RULE_NOUNS = "mode|rule|gate|check|principle|law|pattern|pitfall|gotcha|trap|heuristic|constraint|invariant|recipe"
"""What only a plugin numbers."""
STEP_NOUNS = "step|phase|stage|section|tier|level|path|option|workflow"
"""What an agent may well number in its own answer."""
LABEL = rf"\b(?P<noun>(?i:{RULE_NOUNS}|{STEP_NOUNS}))(?: #?|#)(?P<number>\d{{1,2}}[a-z]?|[A-H])(?![\w%-]|\.\d)"
CODE = r"(?P<family>[A-Z]{1,4}-?)\d{1,3}"

_SMALLEST_FAMILY = 3
_LINE_OF_NOTE = (
    r"(?m)^[ \t]{0,8}(?:(?P<fence>```|~~~)|#{1,6} +(?P<heading>(?P<numbered>\d{1,2}\b)?.+)|(?P<item>\d{1,2})\. |"
    r"(?:(?:[-*] )?\*\*|\| ?\**)(?P<term>[^\n|*]{2,80}))"
)


@dataclass(frozen=True)
class Outline:
    headings: frozenset[str]
    """As `plain` writes them."""
    labels: frozenset[str]
    """Such as "mode a" and "rule 3"."""
    codes: frozenset[str]
    """Such as "B2"."""


def plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.lower()))


@lru_cache(maxsize=64)
def outline_of(plugin: Plugin, skill_folder: str | None) -> Outline:
    """Of one skill and the text that belongs to none, or of the whole plugin."""
    label_pattern, code_pattern = re.compile(LABEL), re.compile(rf"{CODE}\b")
    headings: set[str] = set()
    labels: set[str] = set()
    codes: dict[str, str] = {}
    for text in _instructions(plugin, skill_folder):
        listed: list[str] = []
        for line in _outside_code(text):
            title = (line["heading"] or line["term"] or "")[:200].lstrip("*`")
            if label := label_pattern.match(title):
                labels.add(f"{label['noun']} {label['number']}".lower())
            code = code_pattern.match(title)
            # FR-001 in a table or a list shows the agent how to number things of its own.
            if code and (line["heading"] or "-0" not in code[0]):
                codes[code[0]] = code["family"]
            # Under "Safety rules", item 3 is rule 3.
            if line["item"] or line["numbered"]:
                labels.update(f"{noun} {line['item'] or line['numbered']}" for noun in listed)
            elif line["heading"]:
                listed = re.findall(rf"\b({RULE_NOUNS}|step)s\b", title.lower().replace("workflow", "steps"))
            if line["heading"]:
                headings.add(plain(title))
    sizes = Counter(codes.values())
    in_families = (code for code, family in codes.items() if sizes[family] >= _SMALLEST_FAMILY)
    return Outline(frozenset(headings), frozenset(labels), frozenset(in_families))


def _instructions(plugin: Plugin, skill_folder: str | None) -> Iterator[str]:
    """Templates and examples are left out: their labels are a format for the agent to follow."""
    others = [skill.folder for skill in plugin.skills if skill_folder is not None and skill.folder != skill_folder]
    elsewhere = tuple(f"{folder}/" for folder in others if not is_within(skill_folder or "", folder))
    for path, source in plugin.texts.items():
        is_a_format = re.search(r"(?i)template|example|sample|assets/", relative_to(path, plugin.root))
        if path.endswith((".md", ".mdc", ".mdx")) and not path.startswith(elsewhere) and not is_a_format:
            yield source.text


def _outside_code(text: str) -> Iterator[re.Match[str]]:
    fence = None
    for line in re.finditer(_LINE_OF_NOTE, text):
        if line["fence"] and fence in (None, line["fence"]):
            fence = None if fence else line["fence"]
        elif not fence:
            yield line
