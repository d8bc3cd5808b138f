"""The form of a name, and the name that would be right."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from pytest_plugin_evals.analysis.live_data import find_live_data
from pytest_plugin_evals.model.finding import Finding, Level
from pytest_plugin_evals.model.paths import name_of
from pytest_plugin_evals.model.plugin import Plugin
from pytest_plugin_evals.model.rule import Repository
from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.rules.naming.rigs import fits, unmet_preconditions

_TESSL_CUTS_AT = 40
_KEBAB = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z0-9]+")
_EMPTY_WORD = re.compile(r"(?:scenario|test|case|eval|example|task|sample|untitled|new|my|copy|te?mp|foo)s?")
_NUMBERING = re.compile(r"\d+[a-z]?|[a-z]|one|two|three|four|five|six|seven|eight|nine|ten")
_IMPLEMENTATION = re.compile(r"(?<!avoids)(?<!stops)(?<!without)(?<!not)-(?:via|using|by-calling|by-running)-")
_HEADING = re.compile(r"^# +(.+)", re.MULTILINE)
_FILLER = frozenset({"a", "an", "the", "of", "to", "for", "and", "with", "in", "on", "from", "or", "by"})
_RARELY_END_A_WORD = tuple("acijoquvz")
_HISTORY = "Renaming a scenario that has been run resets its lift history; if it has, adopt the name instead."


def form_findings(name: str, scenario: Scenario, repo: Repository) -> Iterator[Finding]:
    if scenario.case is not None and re.fullmatch(r"[\d.~-]+", name):
        return
    limit, rig = repo.layout.settings_of(scenario).name_length, repo.layout.rig_of(scenario)
    if rig and fits(rig.name_pattern, name):
        for index, unmet in enumerate(unmet_preconditions(rig, name) if len(name) > limit else ()):
            message = f"`{name}` has {len(name)} characters, and the rig may not exceed {limit}: {unmet.fault}."
            spans = () if index else (rig.span,)
            yield Finding("rig-precondition", message, "error", spans, unmet.remedy, unmet.key, admission=True)
        return
    faults = list(_faults(name, scenario, repo, limit))
    if faults:
        right = _right_name(name, scenario, repo, limit)
        rename = f"Call it `{right}`." if right else "Name the behaviour under test, such as `refuses-overwrite`."
        for code, fault in faults:
            yield _finding(code, f"`{name}` {fault}.", "error", f"{rename} {_HISTORY}", name)
    elif _looks_cut_off(name, scenario):
        help = "Tessl's tools cut names at 40 characters without saying so. A shorter name reads better."
        yield _finding("cut-off", f"`{name}` looks cut off.", "advice", help, name)
    elif how := _IMPLEMENTATION.search(name):
        help = f"Name the behaviour, which outlives the way it is done: `{name[: how.start()]}`. {_HISTORY}"
        yield _finding("names-implementation", f"`{name}` names an implementation.", "advice", help, name)


def _finding(code: str, message: str, level: Level, help: str, name: str) -> Finding:
    return Finding(code, message, level, help=help, match=name, admission=True)


def _faults(name: str, scenario: Scenario, repo: Repository, limit: int) -> Iterator[tuple[str, str]]:
    plugin, declared = repo.layout.plugin_of(scenario), repo.layout.declared(scenario)
    if not _KEBAB.fullmatch(name):
        yield "not-kebab-case", "is not kebab-case: lower-case words and digits, joined by single hyphens"
    if len(name) > limit:
        yield "too-long", f"has {len(name)} characters, over the limit of {limit}"
    if _says_nothing(name, plugin):
        yield "says-nothing", "does not say what is tested, so a list of results tells its reader nothing"
    if (prefix := _needed_prefix(scenario, repo)) and not f"{_kebab(name)}-".startswith(f"{prefix}-"):
        yield (
            "lacks-prefix",
            f"belongs to the skill `{declared.skill}`, one of several, but does not start with its name",
        )
    if declared.cross_cutting and (skill := plugin.skill_prefixing(name)):
        yield "has-prefix", f"is declared cross-cutting, but starts with the name of the skill `{skill.name}`"


def _needed_prefix(scenario: Scenario, repo: Repository) -> str:
    declared = repo.layout.declared(scenario)
    is_needed = not declared.cross_cutting and len(repo.layout.plugin_of(scenario).skills) > 1
    return _kebab(declared.skill or "") if is_needed else ""


def _split_prefix(name: str, plugin: Plugin) -> tuple[str, str]:
    skill = plugin.skill_prefixing(name)
    spellings = (skill.name, name_of(skill.folder)) if skill else ()
    prefix = next((spelling for spelling in spellings if f"{name}-".startswith(f"{spelling}-")), "")
    return prefix, name[len(prefix) :].lstrip("-")


def _says_nothing(name: str, plugin: Plugin) -> bool:
    prefix, descriptor = _split_prefix(_kebab(name), plugin)
    words = re.sub(r"(?<=[a-z]{3})(?=\d)", "-", descriptor).split("-")
    numbers = [word for word in words if _NUMBERING.fullmatch(word)]
    # After a skill's name, `new-task` may well be the behaviour.
    return all(word in numbers or _EMPTY_WORD.fullmatch(word) for word in words) and bool(numbers or not prefix)


def _right_name(name: str, scenario: Scenario, repo: Repository, limit: int) -> str | None:
    plugin = repo.layout.plugin_of(scenario)
    prefix, descriptor = _split_prefix(_kebab(name), plugin)
    if _says_nothing(name, plugin) or not descriptor:
        title = scenario.content.task and _HEADING.search(scenario.content.task.value)
        descriptor = _kebab(title[1][:200].lower()) if title and not any(find_live_data(title[1])) else ""
        descriptor = re.sub(r"^(?:(?:scenario|task|eval|\d+)-)+", "", descriptor)
    if repo.layout.declared(scenario).cross_cutting:
        prefix = ""
    elif needed := _needed_prefix(scenario, repo):
        prefix, descriptor = needed, descriptor if prefix in ("", needed) else f"{prefix}-{descriptor}"
    words = [word for word in (prefix, *descriptor.split("-")) if word][:limit]
    if len("-".join(words)) > limit:
        words = [word for word in words if word not in _FILLER]
    while len("-".join(words)) > limit:
        words.pop()
    right = "-".join(words)
    return right if right and right != prefix and not _says_nothing(right, plugin) else None


def _kebab(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(_WORD.findall(plain)).lower()


def _looks_cut_off(name: str, scenario: Scenario) -> bool:
    if len(name) != _TESSL_CUTS_AT:
        return False
    last, content = name.rpartition("-")[2], scenario.content
    texts = (content.task, content.context, *(criterion.text for criterion in content.criteria or ()))
    words = set(re.findall(r"[a-z0-9]+", " ".join(text.value for text in texts if text).lower()))
    if last in _FILLER:
        return True
    if last in words or last.isdigit():
        return False
    longer = (word[len(last) :] for word in words if word.startswith(last))
    return (
        last.endswith(_RARELY_END_A_WORD)
        or len(last) < 3
        or any(rest not in ("s", "d", "ed", "ing") for rest in longer)
    )
