"""skill-creator's `benchmark.json`. Its stored means and run count are not used, since its script invents some."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pytest_plugin_evals.model.errors import Unreadable
from pytest_plugin_evals.model.paths import name_of, parent
from pytest_plugin_evals.model.run import Result, Run
from pytest_plugin_evals.readers.record import Record
from pytest_plugin_evals.readers.runs.arms import Attempt, arms_of
from pytest_plugin_evals.readers.runs.grading import FORMATS, GRADING, disagreement, filled_in, graded, rubric_of
from pytest_plugin_evals.text.document import Node


def read(record: Record, document: Node) -> list[Run] | None:
    runs = [run for run in document["runs"] if run["configuration"].text]
    if not runs and "run_summary" not in document:
        return None
    if not record.named and _has_tree_beside(record):
        return []  # a digest of the grading files, which are read themselves
    if not runs:
        raise Unreadable(record.path, "holds a summary but no runs; pass the folder of grading.json files instead")
    by_case: dict[str | None, list[Node]] = {}
    for run in runs:
        by_case.setdefault(run.first("eval_id", "eval_name").identifier, []).append(run)
    metadata = document["metadata"]
    results = tuple(_result(record.path, group, filled_in(metadata["skill_name"])) for group in by_case.values())
    notes = (*results[0].notes, *_summary_notes(record.path, document["run_summary"], results))
    results = (results[0]._replace(notes=notes), *results[1:])
    return [Run(record.path, results, FORMATS, filled_in(metadata["executor_model"]), metadata["timestamp"].text)]


def _summary_notes(path: str, summary: Node, results: Sequence[Result]) -> Iterator[str]:
    for arm, stored in summary.items():
        scores = [score for result in results if arm in result.arms for score in result.arms[arm].scores]
        if scores:
            mean = Attempt(sum(scores) / len(scores))
            yield from disagreement(f"{path}, for all of `{arm}`,", mean, stored["pass_rate"]["mean"].number)


def _has_tree_beside(record: Record) -> bool:
    return any(name_of(path) == GRADING for path in record.tree.files_under(parent(record.path)))


def _result(path: str, runs: list[Node], skill: str | None) -> Result:
    attempts: dict[str, list[Attempt]] = {}
    notes: list[str] = []
    for run in runs:
        stored = run["result"]
        rate, attempt = stored["pass_rate"].number, graded(run)
        if attempt:
            notes += disagreement(path, attempt, rate)
        elif rate is not None and stored["total"].number != 0:  # the script scores a missing summary as 0 of 0
            attempt = Attempt(100 * rate)
        if attempt:
            attempt = attempt._replace(
                tokens=stored["tokens"].number or None, seconds=stored["time_seconds"].number or None
            )
            attempts.setdefault(run["configuration"].value, []).append(attempt)
    first = runs[0]
    case, name = first["eval_id"].identifier, first["eval_name"].text
    return Result(arms_of(attempts), None, name, case, skill, rubric=rubric_of(first), notes=tuple(notes))
