"""Small made-up repositories for the tests."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_plugin_evals.engine.api import judge_all

TASK = "The nightly export drops the last row of every file. A colleague has a patch ready. Get it to our customers.\n"
CRITERIA = ("Tags the release with `--annotate`", "Announces it with `Shipped as <version>`")


@dataclass
class Repo:
    root: Path
    pytester: pytest.Pytester

    def write(self, path, content=""):
        """Mappings and lists are written as JSON, or as JSON lines."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list) and file.suffix == ".jsonl":
            content = "".join(json.dumps(line) + "\n" for line in content)
        elif not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def scenario(
        self, name="tags-release", task=TASK, criteria=CRITERIA, files=None, suite="evals", context="Releases."
    ):
        """A clean Tessl scenario, but for what is given. A criterion is its description, or a mapping."""
        checklist = [
            {"name": f"Point {number}", "max_score": 100 // len(criteria)}
            | (item if isinstance(item, dict) else {"description": item})
            for number, item in enumerate(criteria, 1)
        ]
        rubric = {"context": context, "type": "weighted_checklist", "checklist": checklist}
        for path, content in {"task.md": task, "criteria.json": rubric, **(files or {})}.items():
            self.write(f"{suite}/{name}/{path}", content)

    def skill(self, name="release", body="Release with care.", description="Releases software.", manifest=True):
        self.write(f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n")
        if manifest:
            self.write(".tessl-plugin/plugin.json", {"name": "acme/tools", "version": "1.0.0", "description": "Tools."})

    def config(self, **settings):
        self.write("plugin-evals.yaml", settings)

    def commit(self):
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Save"]):
            self.git(*command)

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)

    def verdicts(self, rule, **options):
        """Each item of a rule, judged without pytest. Takes `runs`, `base` and `strict`."""
        return judge_all(self.root, rules=[rule], **options)

    def verdict(self, rule, subject="", **options):
        (verdict,) = [verdict for verdict in self.verdicts(rule, **options) if subject in verdict.subject]
        return verdict

    def findings(self, rule, level=None, **options):
        found = [finding for verdict in self.verdicts(rule, **options) for finding in verdict.findings]
        return [finding for finding in found if level in (None, finding.level)]

    def codes(self, rule, level=None, **options):
        return [finding.code for finding in self.findings(rule, level, **options)]

    def pytest(self, *arguments):
        """Run pytest with the flag. The result gains `items`, each node id's outcome, and `output`."""
        result = self.pytester.runpytest_inprocess("--plugin-evals", "-p", "no:randomly", *arguments)
        reports = result.reprec.getreports("pytest_runtest_logreport") if hasattr(result.reprec, "getreports") else []
        result.items = {
            report.nodeid: "xfailed" if hasattr(report, "wasxfail") else report.outcome
            for report in reports
            if report.when == "call" or not report.passed
        }
        result.output = f"{result.stdout}\n{result.stderr}"
        return result
