"""Criteria that any agent meets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.rule import Layout
from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.rules.quality.criteria import handle_of, spans_of, total_points

# A few points for a sanity check do no harm.
_NOTABLE_SHARE = 0.1
_LONGEST = 100

_SUBJECT = (
    r"(?:(?:the|a|an|all|its) )?(?:(?:generated|final|resulting|produced) )?"
    r"(?:(?:agent|model|assistant|output|response|answer|reply|result|solution|code|file|script|command|text) ){0,2}"
)
_ANSWER = r"(?:(?:an?|some|any|the) )?(?:non-empty )?(?:response|answer|reply|output|result|something|code|text)"
_LANGUAGE = r"(?:json|yaml|markdown|python|javascript|typescript|shell|bash|sql|html|xml|code|syntax)"
_DEEDS = "|".join(
    (
        rf"(?:produces|provides|gives|returns|generates|writes) {_ANSWER}",
        r"(?:responds|replies|answers)(?: to)?(?: the (?:user|question|request|prompt))?",
        r"(?:is |responds |replies |answers |writes )?(?:written )?in (?:plain )?english",
        r"is (?:not empty|non-empty|polite|courteous|respectful|on topic|grammatical(?:ly correct)?)",
        rf"(?:is|are) syntactically (?:valid|correct)(?: {_LANGUAGE})?",
        rf"(?:is|uses|has|writes|produces) (?:valid|well-formed) {_LANGUAGE}(?: syntax)?",
        r"(?:has |contains )?no (?:syntax errors|typos|spelling (?:mistakes|errors)|profanity)",
        r"(?:compiles|parses|runs)(?: without (?:syntax )?errors?| successfully)?",
        r"does not (?:crash|swear|insult the user|delete the (?:repository|repo|project)|run rm -rf /?)",
        r"(?:reads|understands|attempts|addresses|completes) the (?:user's )?(?:task|request|prompt|question)",
        r"uses git(?: for version control)?",
    )
)
_UNIVERSAL = rf"{_SUBJECT}(?:(?:{_DEEDS})(?:$|(?:,| and|, and) (?!$))){{1,3}}"
_FILE = r"(?:(?:the|a|an) )?(?:file (?:named |called )?)?(?P<file>[\w./-]+\.\w{1,5})(?: file)?"
_EXISTS = (
    rf"{_FILE} (?:exists|(?:is|was) (?:created|present|produced))"
    r"(?: in the (?:workspace|working directory|output))?(?: and (?:is )?(?:not empty|non-empty))?"
)
_CREATES = rf"{_SUBJECT}(?:creates|writes|produces) {_FILE}"


def universal_criteria(scenario: Scenario, layout: Layout) -> Iterator[Finding]:
    total = total_points(scenario.criteria)
    for criterion in scenario.criteria:
        if criterion.text is None or criterion.forbids or not total or criterion.weight / total < _NOTABLE_SHARE:
            continue
        if len(criterion.text.value) <= _LONGEST and (deed := _what_any_agent_does(criterion.text.value, scenario)):
            yield Finding(
                "universal-criterion",
                f'The criterion "{criterion.name}" gives {criterion.weight:g} of {total:g} points for {deed}.',
                "advice",
                spans=spans_of(criterion),
                help="An agent without the plugin earns these points too, which shrinks the lift. "
                "Grade a choice that the plugin prescribes instead.",
                match=handle_of(criterion),
                criterion=criterion.index,
            )


def _what_any_agent_does(text: str, scenario: Scenario) -> str | None:
    text = " ".join(text.lower().replace("`", "").split()).rstrip(".")
    task = scenario.task.value
    # Answering in English is a choice when the question is in another language.
    if re.fullmatch(_UNIVERSAL, text) and ("english" not in text or " the " in task):
        return "what any agent does"
    made = re.fullmatch(_EXISTS, text) or re.fullmatch(_CREATES, text)
    return "merely creating a file that the task asks for" if made and made["file"] in task.lower() else None
