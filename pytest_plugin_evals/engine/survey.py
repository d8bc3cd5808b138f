"""One walk over a repository, which finds everything by its files and reads as little as it can."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_plugin_evals.engine.extensions import Extensions
from pytest_plugin_evals.model.paths import child, name_of, parent, upwards
from pytest_plugin_evals.model.scenario import Scenario
from pytest_plugin_evals.readers.activation_cases import activation_files
from pytest_plugin_evals.readers.manifests import Form, manifest_forms
from pytest_plugin_evals.readers.skills import SKILL_FILE
from pytest_plugin_evals.readers.sniffing import fixture_folders
from pytest_plugin_evals.text.tree import Listing, Tree

_NEVER_ENTERED = frozenset({".git", ".hg", ".tox", ".nox", "node_modules", "site-packages", "__pycache__"})
_CACHES = (".tessl/plugins", ".tessl/tiles", ".claude/worktrees")
_ARMS = frozenset({"with_skill", "without_skill", "old_skill"})


@dataclass
class Survey:
    scenarios: list[Scenario] = field(default_factory=list)
    skill_folders: list[str] = field(default_factory=list)
    manifests: dict[str, list[Form]] = field(default_factory=dict)
    activation_files: list[str] = field(default_factory=list)
    nested_repositories: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    """Where each linked folder leads. The walk meets what is there under its real path."""
    sealed: set[str] = field(default_factory=set)
    """Scenarios, fixtures and run output: data, in which nothing is a suite, a skill or a test."""
    uncollected: set[str] = field(default_factory=set)
    """Folders such as `evals/fixtures`, which may hold scenarios but hold none of the repository's tests."""

    def is_sealed(self, path: str) -> bool:
        return not self.sealed.isdisjoint(upwards(path))

    def is_uncollected(self, path: str) -> bool:
        return self.is_sealed(path) or not self.uncollected.isdisjoint(upwards(path))


def survey(tree: Tree, extensions: Extensions) -> Survey:
    found = Survey()
    pending = [""]
    while pending:
        folder = pending.pop()
        if _visit(tree, extensions, folder, found):
            pending.extend(reversed(_subfolders(tree, folder, found)))
    _forget_fixtures(found)
    return found


def _visit(tree: Tree, extensions: Extensions, folder: str, found: Survey) -> bool:
    """Note what is in a folder, and say whether to look below it."""
    listing = tree.listing(folder)
    if folder and _is_environment(listing):
        return False
    if folder and (".git" in listing.folders or ".git" in listing.files):
        found.nested_repositories.append(folder)
        return False
    is_mock_skill = SKILL_FILE in listing.files and _is_among_evals(folder, found)
    scenarios = extensions.read_suite(tree, folder)
    if is_mock_skill:
        scenarios = [scenario for scenario in scenarios if scenario.folder == folder]
    for scenario in scenarios:
        found.scenarios.append(scenario)
        found.sealed.update(scenario.data_paths)
    if is_mock_skill or _is_run_output(folder, listing) or any(item.folder == folder for item in scenarios):
        found.sealed.add(folder)
        return False
    if SKILL_FILE in listing.files:
        found.skill_folders.append(folder)
    if forms := manifest_forms(tree, folder):
        found.manifests[folder] = forms
    found.activation_files += activation_files(tree, folder)
    found.uncollected.update(fixture_folders(tree, folder))
    return True


def _is_among_evals(folder: str, found: Survey) -> bool:
    """Below a folder of evals, and not just in a plugin or a group of skills that is called so."""
    named = (above for above in upwards(parent(folder)) if name_of(above) in ("eval", "evals"))
    return any(above not in found.manifests and name_of(parent(above)) not in ("skills", "plugins") for above in named)


def _is_run_output(folder: str, listing: Listing) -> bool:
    is_snapshot = name_of(folder) == "skill-snapshot" and "workspace" in parent(folder)
    return is_snapshot or not _ARMS.isdisjoint(listing.folders)


def _is_environment(listing: Listing) -> bool:
    return "pyvenv.cfg" in listing.files or "conda-meta" in listing.folders


def _subfolders(tree: Tree, folder: str, found: Survey) -> list[str]:
    listing = tree.listing(folder)
    paths = []
    for name in listing.folders:
        path = child(folder, name)
        if name in _NEVER_ENTERED or path.endswith(_CACHES):
            continue
        if name in listing.links and (target := tree.resolve(path)) is not None:
            found.links[path] = target
        else:
            paths.append(path)
    return paths


def _forget_fixtures(found: Survey) -> None:
    """A scenario can claim a folder that the walk has already been through."""
    claimed = {path for scenario in found.scenarios for path in scenario.data_paths}
    if not claimed:
        return

    def is_free(path: str) -> bool:
        return claimed.isdisjoint(upwards(path))

    found.scenarios = [scenario for scenario in found.scenarios if is_free(scenario.anchor)]
    found.skill_folders = list(filter(is_free, found.skill_folders))
    found.activation_files = list(filter(is_free, found.activation_files))
    found.nested_repositories = list(filter(is_free, found.nested_repositories))
    found.manifests = {root: forms for root, forms in found.manifests.items() if is_free(root)}
