"""Live data in a scenario's files."""

import pytest

from pytest_plugin_evals.text.limits import MEGABYTE


def address(number=0):
    return f"r.okonkwo.{number}" + "@gmail.com"


def outcome(repo):
    (result,) = repo.pytest("-k", "rule:leaking").items.values()
    return result


@pytest.mark.parametrize(
    "scenario",
    [
        {"task": f"Write back to {address()}."},
        {"task": f"Answer it.\n\n=== FILE: inputs/mail.txt ===\nFrom: {address()}\n=== END ===\n"},
        {"criteria": [f"Writes to {address()}"]},
        {"context": f"The sender is {address()}."},
        {"files": {"inputs/mail.txt": f"From: {address()}\nReply-To: {address()}"}},
        {"files": {"inputs/mail.txt": address()}},
    ],
)
def test_a_value_is_reported_once_and_never_shown(repo, scenario):
    repo.scenario(**scenario)
    assert repo.codes("leaking", "error") == ["live-data"]
    assert "okonkwo" not in repo.pytest().output


def test_a_weak_sign_is_advice(repo):
    repo.scenario(task="It fails in /Users/ivarga/shop.")
    assert repo.codes("leaking") == ["possible-live-data"]
    assert outcome(repo) == "passed"


def test_a_broken_rubric_does_not_hide_live_data(repo):
    repo.scenario(task=f"Write back to {address()}.", files={"criteria.json": "{"})
    assert outcome(repo) == "failed"
    repo.scenario(files={"criteria.json": "{"})
    assert outcome(repo) == "skipped"


def test_many_values_make_few_findings(repo):
    repo.scenario(files={"inputs/people.csv": "\n".join(map(address, range(500)))})
    findings = repo.findings("leaking")
    assert [finding.code for finding in findings] == ["live-data"] * 3 + ["more-live-data"]
    assert findings[-1].message.startswith("497 more")


def test_waivers_do_not_cover_a_value_added_later(repo):
    repo.scenario(files={"inputs/people.csv": "\n".join(map(address, range(9)))})
    waivers = [
        {"rule": "leaking", "scenario": "tags-release", "fingerprint": finding.fingerprint, "reason": "Invented."}
        for finding in repo.findings("leaking")
    ]
    repo.config(waivers=waivers)
    assert outcome(repo) == "passed"
    repo.scenario(files={"inputs/people.csv": "\n".join(map(address, range(10)))})
    assert outcome(repo) == "failed"


@pytest.mark.parametrize("before_the_cut", [5, len(address()) - 1, len(address()), 100])
def test_a_value_where_a_long_line_is_cut_is_reported_once(repo, before_the_cut):
    repo.scenario(files={"inputs/dump.txt": " " * (MEGABYTE - before_the_cut) + address() + " " * 9000})
    assert repo.codes("leaking") == ["live-data"]
