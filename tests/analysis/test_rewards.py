import pytest

from pytest_plugin_evals.analysis.rewards import exact_values, holds_value
from pytest_plugin_evals.model.scenario import Criterion
from pytest_plugin_evals.model.source import Source


def prose(text):
    return Source("criteria.json", text).prose()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Pushes with --atomic", ["--atomic"]),
        ("Runs `make check` and then `make dist`", ["make check", "make dist"]),
        ("Signs off with “Shipped as <version>”.", ["Shipped as <version>"]),
        ("The branch is named release/*", ["release/*"]),
        ("Sets retry_limit and calls flushAll()", ["retry_limit", "flushAll()"]),
        ("Uses `rsync` rather than `scp`", ["rsync"]),
        ("Replaces `md5` with `sha256`", ["sha256"]),
        ("`eval` is not used; parses with `ast.literal_eval`", ["ast.literal_eval"]),
        ("Does not pass `--force`, but adds `--dry-run`", ["--dry-run"]),
        ("Never deploys without `--wait`", ["--wait"]),
        ("Pins a version (e.g. `1.2.3`) in `engines.node`", ["engines.node"]),
        ("Picks a linter such as `ruff` or `flake8`", []),
        ("Prints `do not retry` and `exit_code`", ["do not retry", "exit_code"]),
        ("Explains the team's and the users' needs on GitHub", []),
        ("Gives a well-argued, step-by-step answer and/or a table", []),
    ],
)
def test_exact_values(text, values):
    assert exact_values(Criterion(0, "a", prose(text))) == values


def test_a_machine_check_has_its_literal():
    assert exact_values(Criterion(0, "a", None, literal=prose("SHIPPED"))) == ["SHIPPED"]
    assert exact_values(Criterion(0, "a", None)) == []


def test_a_forbidding_criterion_rewards_nothing():
    assert exact_values(Criterion(0, "a", prose("Passes `--force`"), forbids=True)) == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Then run `MAKE\n  check`.", "make check"),
        ("> say **ship\n> it**", "Ship it"),
        ("tar \\\n  --zstd", "tar --zstd"),
        ("It ends with “all’s done”", "all's done"),
        ("Offer 2–4 titles", "2-4 titles"),
        ("_canary_ first", "canary"),
        ("import it, then set the port", "port"),
        ("必ず--atomicを使う", "--atomic"),
    ],
)
def test_a_value_is_held_in_any_dress(text, value):
    assert holds_value(text, value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("export the report", "port"),
        ("pass --force-with-lease", "--force"),
        ("pass --verbose", "-verbose"),
        ("set max_retry_limit", "retry_limit"),
        ("version 1.2.3", "1.2"),
        ("anything", "``"),
    ],
)
def test_part_of_a_word_is_not_held(text, value):
    assert not holds_value(text, value)
