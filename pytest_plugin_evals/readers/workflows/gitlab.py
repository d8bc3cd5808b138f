"""GitLab CI, with its local includes, `extends` and `!reference`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial, reduce

from pytest_plugin_evals.model.paths import join
from pytest_plugin_evals.model.source import Prose
from pytest_plugin_evals.model.workflow import Step, Tolerance, Trigger
from pytest_plugin_evals.readers.workflows.conditions import Value, holds
from pytest_plugin_evals.readers.workflows.documents import Documents
from pytest_plugin_evals.text import globs
from pytest_plugin_evals.text.document import Node
from pytest_plugin_evals.text.tree import Tree

Job = dict[str, Node]
"""Its settings by key. They may come from several files."""

_SCRIPTS = ("before_script", "script", "after_script")
_NOT_JOBS = frozenset(
    {"default", "include", "stages", "variables", "workflow", "image", "services", "cache", *_SCRIPTS}
)
_RECURRING = ("push", "merge_request_event", "schedule")
_KEYWORD_OF_SOURCE = {
    "push": "pushes",
    "merge_request_event": "merge_requests",
    "schedule": "schedules",
    "web": "web",
    "api": "api",
    "trigger": "triggers",
    "pipeline": "pipelines",
    "chat": "chat",
}
_TOLERANCE = "allow_failure"


def read_steps(documents: Documents, path: str) -> tuple[Step, ...]:
    entries: dict[str, list[Node]] = {}
    for document in _with_includes(documents, documents.read(path), {path}):
        for name, node in document.items():
            entries.setdefault(name, []).append(node)
    pipeline = _Pipeline(entries)
    names = [name for name in entries if name not in _NOT_JOBS and not name.startswith(".")]
    return tuple(step for name in names for step in pipeline.steps_of(name))


def _with_includes(documents: Documents, document: Node, seen: set[str]) -> Iterator[Node]:
    """A file comes after those that it includes, since it overrides them."""
    for entry in document["include"].one_or_many():
        pattern = join("", (entry.text or entry["local"].text or "").lstrip("/"))
        for path in _matching(documents.tree, pattern):
            if path not in seen and (included := documents.get(path)) is not None:
                seen.add(path)
                yield from _with_includes(documents, included, seen)
    yield document


def _matching(tree: Tree, pattern: str) -> list[str]:
    if not globs.is_glob(pattern):
        return [pattern] if tree.is_file(pattern) else []
    pattern = pattern.replace("**.", "**/*.")
    return [path for path in tree.files_under(globs.fixed_part(pattern)) if globs.covers(pattern, path)]


class _Pipeline:
    def __init__(self, entries: Mapping[str, list[Node]]) -> None:
        self._entries = entries
        self._defaults = {key: entries[key][-1] for key in _SCRIPTS if key in entries} | self._job("default", set())
        workflow = self._job("workflow", set())
        self._sources = [source for source in _KEYWORD_OF_SOURCE if self._starts(workflow, source)]

    def steps_of(self, name: str) -> Iterator[Step]:
        job = self._job(name, set())
        inherits = "inherit" not in job or job["inherit"]["default"].value is not False
        job = (self._defaults if inherits else {}) | job
        starts = {source: self._starts(job, source) for source in self._sources}
        triggers = [Trigger(source, source in _RECURRING) for source, ways in starts.items() if ways - {"manual"}]
        if any("manual" in ways for ways in starts.values()):
            triggers.append(Trigger("manual", recurring=False))
        tolerances = tuple(self._tolerances(job))
        for script in self._scripts(job):
            yield Step(name, tuple(triggers), script=script, tolerances=tolerances)

    def _job(self, name: str, seen: set[str]) -> Job:
        if name in seen:
            return {}
        seen.add(name)
        own = {key: value for node in self._entries.get(name, ()) for key, value in node.items()}
        job: Job = {}
        for parent in reversed(own["extends"].one_or_many() if "extends" in own else ()):
            job = self._job(parent.text or "", seen) | job
        return job | own

    def _flat(self, node: Node | None, seen: set[tuple[str, ...]]) -> Iterator[Node]:
        """The entries of a list, through the nested lists that aliases make and through `!reference`."""
        if node is None or node.value is None:
            return
        if not isinstance(node.value, list):
            yield node
        elif not node.span.text.startswith("!reference"):
            for item in node:
                yield from self._flat(item, seen)
        elif len(keys := tuple(map(str, node.value))) > 1 and keys not in seen:
            seen.add(keys)
            if (setting := self._job(keys[0], set()).get(keys[1])) is not None:
                yield from self._flat(reduce(Node.__getitem__, keys[2:], setting), seen)

    def _scripts(self, job: Job) -> list[Prose]:
        return [line.prose for key in _SCRIPTS for line in self._flat(job.get(key), set()) if line.prose]

    def _starts(self, job: Job, source: str) -> set[str]:
        """Each `when` that the job may have in a pipeline from this source."""
        default = (job["when"].text if "when" in job else None) or "on_success"
        if "rules" not in job:
            return {default} - {"never"} if _listed(job, source) else set()
        ways = set()
        for rule in self._flat(job["rules"], set()):
            matches = holds(rule["if"].value, partial(_variable, source))
            if matches is not False:
                ways.add(rule["when"].text or default)
            if matches and "changes" not in rule and "exists" not in rule:
                break
        return ways - {"never"}

    def _tolerances(self, job: Job) -> Iterator[Tolerance]:
        rules = [rule for rule in self._flat(job.get("rules"), set()) if rule["when"].text != "never"]
        settings = [rule[_TOLERANCE] if _TOLERANCE in rule else job.get(_TOLERANCE) for rule in rules]
        for setting in settings or [job.get(_TOLERANCE)]:
            if setting is not None and setting.value is True:
                yield Tolerance(_TOLERANCE, setting.key_span._replace(end=max(setting.span.end, setting.key_span.end)))
            elif setting is not None and setting.value:
                yield Tolerance(_TOLERANCE, setting.key_span, certain=False)


def _listed(job: Job, source: str) -> bool:
    """Whether `only` and `except` let it through. Any word but a keyword names a branch or a tag."""
    keyword = _KEYWORD_OF_SOURCE[source]
    only, excepted = (_refs(job[key]) if key in job else [] for key in ("only", "except"))
    by_ref = source != "merge_request_event" and any(ref not in _KEYWORD_OF_SOURCE.values() for ref in only)
    conditions = [node.value for node in job["only"]["variables"]] if "only" in job else []
    if conditions and all(holds(each, partial(_variable, source)) is False for each in conditions):
        return False
    return keyword not in excepted and (not only or keyword in only or by_ref)


def _refs(setting: Node) -> list[str]:
    refs = setting["refs"] if isinstance(setting.value, dict) else setting
    return [node.text for node in refs.one_or_many() if node.text]


def _variable(source: str, name: str) -> Value:
    if name == "$CI_PIPELINE_SOURCE":
        return source
    return "" if name.startswith("$CI_MERGE_REQUEST_") and source != "merge_request_event" else None
