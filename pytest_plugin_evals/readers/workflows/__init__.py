"""The repository's CI workflows. Finding them only lists files; each is parsed when its steps are asked for."""

from __future__ import annotations

from functools import partial

from pytest_plugin_evals.model.workflow import Workflow
from pytest_plugin_evals.readers.workflows import github, gitlab
from pytest_plugin_evals.readers.workflows.documents import Documents
from pytest_plugin_evals.text.tree import Tree


def find_workflows(tree: Tree) -> list[Workflow]:
    documents = Documents(tree)
    workflows: list[Workflow] = []
    for host in (github, gitlab):
        for path in host.workflow_paths(tree):
            workflows.append(Workflow(path, partial(host.read_steps, documents, path), lambda: workflows))
    return list(workflows)
