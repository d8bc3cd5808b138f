import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_plugin_evals.analysis.similarity import NEAR_COPY, resemblance, sketch

SHORT = "The nightly export drops the last row of every file."
LONG = " ".join(f"Shelf {number} holds {number * 7} lamps of kind k{number}." for number in range(200))


def alike(one, other):
    return resemblance(sketch(one), sketch(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SHORT, SHORT.replace("nightly", "weekly")),
        (SHORT, f"# Export\n\n{SHORT} Please help."),
        ("Release the patch today.", "Release the patch today, please."),
        (LONG, LONG.replace("Shelf 1", "Rack 1")),
        ("每晚的导出会丢失每个文件的最后一行", "每周的导出会丢失每个文件的最后一行"),
    ],
)
def test_a_light_edit_is_a_near_copy(one, other):
    assert alike(one, other) >= NEAR_COPY


@pytest.mark.parametrize("other", ["The login page of every shop is slow at night.", LONG, ""])
def test_another_task_is_not(other):
    assert alike(SHORT, other) < NEAR_COPY


def test_case_spacing_and_punctuation_do_not_count():
    assert sketch("Release  the *patch*,\ntoday!") == sketch("release the “patch” today")


def test_a_damaged_or_empty_sketch_resembles_nothing():
    assert resemblance("abc", "abc") == alike("", "") == 0


def test_sketches_in_old_locks_stay_valid():
    assert sketch(SHORT).replace("_", "") == "YYhAVIEUfA1n0d32TX"


@given(st.text(), st.text())
def test_a_sketch_is_one_short_line_and_resemblance_is_a_share(one, other):
    assert len(sketch(one)) == 128
    assert sketch(one).replace("_", "a").isalnum()
    assert 0 <= alike(one, other) == alike(other, one) <= 1
