import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_plugin_evals.engine.lock import Entry, Identity, Lock, RecordedLift, lock_text, parse_lock
from pytest_plugin_evals.model.history import Contract
from pytest_plugin_evals.model.run import Arm, Repeat
from pytest_plugin_evals.model.source import Source
from pytest_plugin_evals.text.json_text import parse_json

STORED = Path(__file__).parent.parent / "data/lock-version-1"

texts = st.text(st.characters() | st.just("\udcff"), max_size=8)
optional = st.none() | texts
scores = st.floats(0, 100)
arms = st.builds(
    Arm,
    st.lists(st.builds(Repeat, scores, st.none() | st.text(min_size=1, max_size=5)), min_size=1, max_size=3).map(tuple),
    st.dictionaries(texts, scores, max_size=2),
    *[st.just(frozenset()), st.none(), st.none()],
)
entries = st.builds(
    Entry,
    st.builds(Identity, texts, texts, optional, optional),
    st.sampled_from([(), ("naming",), ("naming", "skill_cap")]),
    st.dictionaries(texts, st.dictionaries(texts, texts, min_size=1, max_size=2), max_size=2),
    st.none() | st.builds(Contract, st.lists(texts, max_size=2).map(tuple), texts, texts, optional, optional, optional),
    st.lists(st.builds(RecordedLift, texts, arms, arms, texts, texts, texts, optional), max_size=1).map(tuple),
)
locks = st.builds(Lock, *[st.dictionaries(texts, entries, max_size=2)] * 2, st.sets(texts, max_size=2))


def reread(text):
    return parse_lock(parse_json(Source("plugin-evals.lock", text.encode().decode())))


@given(locks)
def test_a_lock_survives_the_round_trip(lock):
    assert reread(lock_text(lock)) == lock


def test_a_stored_lock_of_version_1_opens_whole(repo):
    """The folder holds a repository with its lock, as released. Never regenerate it."""
    shutil.copytree(STORED, repo.root, dirs_exist_ok=True)
    stored = (STORED / "plugin-evals.lock").read_text("utf-8")
    assert lock_text(reread(stored)) == stored
    result = repo.pytest()
    result.assert_outcomes(passed=16, xfailed=4)
    assert "Advice" not in result.output
    assert "is unchanged" in repo.accept().output


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{\n<<<<<<< ours\n"version": 1\n=======\n>>>>>>> theirs\n}', "lock:2 holds an unresolved merge conflict"),
        ('{"version": 2}', "newer than this release"),
        ("", "is empty"),
        ("[]", "`version` is missing"),
        ('{"version": 1, "scenarios": []}', "`scenarios` is missing or of the wrong type"),
        ('{"version": 1, "scenarios": {"a": {"lift": [{}]}}}', "`scenarios.a.lift.0.model`"),
        ('{"version": 1, "scenarios": {"a": {"knwon": {}}}}', "`scenarios.a.knwon` is not a known key"),
    ],
)
def test_a_damaged_or_newer_lock_is_refused_and_left_alone(repo, text, complaint):
    repo.scenario()
    lock = repo.write("plugin-evals.lock", text)
    result = repo.accept()
    assert (result.ret, lock.read_text()) == (pytest.ExitCode.USAGE_ERROR, text)
    assert complaint in result.output


def test_a_failed_write_leaves_the_old_lock_and_no_litter(repo, monkeypatch):
    def refuse(descriptor):
        raise OSError(28, "No space left on device")

    repo.scenario()
    lock = repo.write("plugin-evals.lock", json.dumps({"version": 1}))
    monkeypatch.setattr("os.fsync", refuse)
    result = repo.accept()
    assert (result.ret, lock.read_text()) == (pytest.ExitCode.USAGE_ERROR, '{"version": 1}')
    assert "cannot be written: No space left" in result.output
    assert not list(repo.root.glob("*.tmp"))
