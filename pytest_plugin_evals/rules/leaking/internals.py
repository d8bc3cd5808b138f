"""Criteria that cite what means nothing outside the plugin."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.paths import name_of
from pytest_plugin_evals.model.rule import Layout
from pytest_plugin_evals.model.scenario import Criterion, Scenario
from pytest_plugin_evals.model.source import Span
from pytest_plugin_evals.rules.leaking.citation import Citation, Surroundings
from pytest_plugin_evals.rules.leaking.files import plugin_files
from pytest_plugin_evals.rules.leaking.install_paths import install_paths
from pytest_plugin_evals.rules.leaking.labels import check_codes, numbered_labels, section_references
from pytest_plugin_evals.rules.leaking.names import internal_names, qualified_name, skill_and_rule_names

_Search = Callable[[str, Surroundings], Iterable[Citation]]
_NAMES: tuple[_Search, ...] = (install_paths, plugin_files, internal_names, qualified_name, skill_and_rule_names)
_EVERYTHING = (*_NAMES, section_references, numbered_labels, check_codes)

_NO_BASELINE = "An agent without the plugin cannot know this, so the lift is certain and shows nothing about the work."
_HELP = {
    "install-path": f"{_NO_BASELINE} The path also differs from host to host. Describe the result of using it instead.",
    "plugin-file": f"{_NO_BASELINE} Describe what using the file leads to, in terms that an outsider could check.",
    "plugin-name": f"{_NO_BASELINE} Describe the behaviour that it prescribes, and leave its name out.",
    "internal-name": f"{_NO_BASELINE} Describe its visible effect, and leave its name out.",
    "plugin-label": "The grader never sees the plugin's text, and the label changes when that is renumbered. "
    "Say what it stands for. If the output must hold the label itself, put it in backticks.",
    "plugin-section": "The grader never sees the plugin's text, so it cannot follow the reference. "
    "Write what the section requires into the criterion.",
}


def cited_internals(scenario: Scenario, layout: Layout) -> Iterator[Finding]:
    criteria, _ = scenario.criteria, scenario.task  # either may be unreadable
    around = Surroundings(scenario, layout)
    findings = [finding for criterion in criteria for finding in _in_criterion(criterion, around)]
    yield from findings
    if context := scenario.content.context:
        reported = {finding.match for finding in findings}
        for name, citation in _citations(context.value, around, _NAMES).items():
            if name not in reported:
                yield _context_finding(name, citation, context.span(citation.start, citation.end))


def _in_criterion(criterion: Criterion, around: Surroundings) -> Iterator[Finding]:
    text, title = criterion.text, criterion.title
    # Read as one, since a description can show a word of the name to be harmless.
    description = text.value if text else ""
    both = f"{description}\n{title.value}" if title else description
    for name, citation in _citations(both, around, _EVERYTHING).items():
        prose, offset = (text, 0) if citation.start < len(description) else (title, len(description) + 1)
        yield Finding(
            citation.code,
            f'The criterion "{criterion.name}" cites `{name}`, {citation.what}.',
            spans=(prose.span(citation.start - offset, citation.end - offset),) if prose else (),
            help=_HELP[citation.code],
            match=name,
            criterion=criterion.index,
        )


def _citations(text: str, around: Surroundings, searches: Sequence[_Search]) -> dict[str, Citation]:
    """The first citation of each thing, leaving out a name inside a path that is itself cited."""
    found = [citation for search in searches for citation in search(text, around)]
    by_name: dict[str, Citation] = {}
    reached = 0
    for citation in sorted(found, key=lambda citation: (citation.start, -citation.end)):
        if citation.start >= reached:
            by_name.setdefault(text[citation.start : citation.end], citation)
            reached = citation.end
    file_names = {name_of(path) for path in by_name if "/" in path}
    return {name: citation for name, citation in by_name.items() if name not in file_names}


def _context_finding(name: str, citation: Citation, span: Span) -> Finding:
    return Finding(
        "name-in-context",
        f"The context given to the grader cites `{name}`, {citation.what}.",
        "advice",
        spans=(span,),
        help="No points hang on it, but the grader reads it and may favour an answer that drops the name. "
        "Describe the behaviour under test instead.",
        match=name,
    )
