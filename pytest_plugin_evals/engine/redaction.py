"""The live data that is known of one subject."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_plugin_evals.engine.safety import Redactor, surroundings_of
from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.rule import Subject
from pytest_plugin_evals.model.scenario import Scenario


def redactor_for(subject: Subject, findings: Sequence[Finding] = ()) -> Redactor:
    surroundings = {surroundings_of(span)[1] for finding in findings for span in finding.spans}
    if isinstance(subject, Scenario) and subject.content.task:
        surroundings.add(subject.content.task.value)
    return Redactor((finding.match for finding in findings if finding.secret), surroundings)
