"""Readers of eval suites. A format's module is imported only once a folder looks like it."""

from __future__ import annotations

from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.readers.sniffing import is_eval_folder
from pytest_plugin_evals.readers.suites import tessl
from pytest_plugin_evals.text.tree import Tree


def read_suite(tree: Tree, folder: str) -> list[Scenario]:
    if scenarios := tessl.read_suite(tree, folder):
        return scenarios
    listing = tree.listing(folder)
    if "case.yaml" in listing.files or "prompt.md" in listing.files or "graders" in listing.folders:
        from pytest_plugin_evals.readers.suites import claude_code

        if scenarios := claude_code.read_suite(tree, folder):
            return scenarios
    if "evals.json" in listing.files or is_eval_folder(folder):
        from pytest_plugin_evals.readers.suites import case_files

        return case_files.read_suite(tree, folder)
    return []
