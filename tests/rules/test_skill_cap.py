import pytest

from kit import outcome

THREE = ("asks-first", "backs-up", "checks-health")


@pytest.fixture
def full(repo):
    repo.skill()
    for name in THREE:
        repo.scenario(name)
    return repo


def test_each_scenario_past_the_third_fails_and_lists_its_siblings(full):
    assert full.codes("skill_cap") == []
    full.scenario("warns-team")
    result = full.pytest("evals/warns-team")
    assert outcome(result, "::skill_cap") == "failed"
    assert "`asks-first`, `backs-up` and `checks-health`" in result.output


def test_numbers_sort_by_value_and_excluded_scenarios_do_not_count(repo):
    repo.skill()
    for number in (1, 2, 3, 9, 10):
        repo.scenario(f"step-{number}")
    repo.config(exclude=["evals/step-1"])
    assert [finding.scenario for finding in repo.findings("skill_cap", "error")] == ["evals/step-10"]


def test_an_unknown_skill_skips_with_the_lines_that_settle_it_and_the_plugin_gets_one_advice(repo):
    repo.skill("release")
    repo.skill("review")
    for number in range(7):
        repo.scenario(f"merge-step-{number}")
    assert (
        "`merge-step-0: {skill: <name>}` or `merge-step-0: {cross_cutting: true}`"
        in repo.verdicts("skill_cap")[0].reason
    )
    assert repo.codes("skill_cap") == ["suite-over-cap"]
    repo.config(scenarios={"merge-*": {"cross_cutting": True}})
    assert {verdict.outcome for verdict in repo.verdicts("skill_cap")} == {"passed"}


@pytest.mark.parametrize(
    ("distinct", "arms", "expected"),
    [
        ("About freezes.", (10, 90), "passed"),
        (None, (10, 90), "failed"),
        ("About freezes.", (90, 90), "failed"),
        ("About freezes.", (None, 90), "failed"),
    ],
)
def test_established_scenarios_fill_the_cap_and_a_new_one_must_earn_a_place(full, distinct, arms, expected):
    full.commit()
    full.scenario("a-first-by-name")
    run = full.run("run.json", {"a-first-by-name": arms})
    full.config(scenarios={"a-first-by-name": {"distinct": distinct} if distinct else {}})
    assert [verdict.outcome for verdict in full.verdicts("skill_cap", base="HEAD", runs=[run])] == [
        expected,
        *["passed"] * 3,
    ]
