"""In a real Chromium. These skip without one, unless REQUIRE_BROWSER is set, as it is in CI."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "example_suite/flawed-kit"
MARKUP = "<img src=x onerror=document.title=1></script><script>document.title=2</script>\"'"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        chromium = None
    if chromium is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("needs Chromium and the `browser` extra")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    root = Path(shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("html") / "kit"))
    (root / ".git").mkdir()
    hostile = root / 'evals/ship-"<b onclick=x>'
    hostile.mkdir()
    (hostile / "task.md").write_text(f"{MARKUP} Merge with --ff-only.")
    shutil.copy(root / "evals/ship-hotfix/criteria.json", hostile)
    command = [sys.executable, "-m", "pytest", "--plugin-evals-only", "--plugin-evals-report=report.html"]
    subprocess.run(command, cwd=root, capture_output=True, check=False)
    return (root / "report.html").as_uri()


@pytest.fixture
def page(browser, report):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith(report) or trouble.append(request.url))
    page.goto(report)
    yield page
    page.close()
    assert trouble == []


def test_a_suites_markup_is_shown_and_not_run(page):
    assert page.title() == "Plugin evals"
    assert (page.locator("img, [onclick]").count(), page.locator("script").count()) == (0, 1)
    assert MARKUP in page.locator("#findings").inner_text()


def test_a_cell_leads_to_its_finding_with_the_source_marked(page):
    page.click('#grid [data-subject="evals/ship-hotfix"] [data-rule="bleeding"]')
    assert page.locator("article:target mark").all_inner_texts() == ["--ff-only", "--ff-only"]


def test_what_to_retire_comes_first_and_models_stand_side_by_side(page):
    assert page.locator("#first li").first.inner_text().startswith("ship-runs-the-tests: lift Retire it")
    assert page.locator("#scores thead th").all_inner_texts() == ["", "made-up-large", "made-up-small"]


def test_the_chart_puts_each_score_in_its_place(page):
    chart = page.locator('#lift [data-subject="evals/ship-refuses-on-friday"] svg')
    frame, dot = chart.bounding_box(), chart.locator("circle.with").bounding_box()
    assert 100 * (dot["x"] + dot["width"] / 2 - frame["x"]) / frame["width"] == pytest.approx(15, abs=1)
    assert chart.locator(".interval").count() == 1


def test_filters_combine(page):
    def rows():
        return [row.get_attribute("data-subject") for row in page.locator("#grid tbody tr:visible").all()]

    page.select_option("[name=skill]", "rollback")
    assert rows() == ["evals/rollback-reverts-the-merge", "skills/rollback"]
    page.select_option("[name=status]", "failed")
    page.select_option("[name=rule]", "regression")
    assert (rows(), page.locator("article:visible").count()) == (["evals/rollback-reverts-the-merge"], 1)
    page.select_option("[name=rule]", "naming")
    assert page.locator("#nothing").is_visible()


def test_it_fits_a_phone_and_follows_the_colour_scheme(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
