"""A plugin's hooks, MCP servers, commands and programs, whether its manifests name them or not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pytest_plugin_evals.model.errors import Unreadable
from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.paths import child, is_within, name_of
from pytest_plugin_evals.model.plugin import Components, Hook, locate
from pytest_plugin_evals.model.source import Prose
from pytest_plugin_evals.text.document import Node
from pytest_plugin_evals.text.json_text import parse_json
from pytest_plugin_evals.text.tree import Tree


def read_components(tree: Tree, root: str, manifests: Sequence[Node]) -> Components:
    problems: list[Finding] = []

    def settings(key: str, *default_files: str) -> Iterator[Node]:
        """What stands under a key: inline, in the files that it names, and in the files that hosts load unasked."""
        declared = [node for manifest in manifests for node in manifest[key].one_or_many()]
        named = [locate(root, node.text) for node in declared if node.text]
        documents = [node for node in declared if isinstance(node.value, dict)]
        for path in dict.fromkeys([*(child(root, name) for name in default_files), *named]):
            if path.endswith(".json") and is_within(path, root) and tree.is_file(path):
                try:
                    documents.append(parse_json(tree.read(path)))
                except Unreadable as error:
                    problems.append(error.finding())
        return (document if document[key].value is None else document[key] for document in documents)

    events = [*settings("hooks", "hooks/hooks.json")]
    events += [per_agent for manifest in manifests for _, per_agent in manifest["nativeHooks"].items()]
    servers = [*settings("mcpServers", ".mcp.json", "mcp.json")]
    return Components(
        hooks=tuple(Hook(name, node.key_span) for table in events for name, node in table.items() if list(node)),
        servers=_unique(name for table in servers for name, node in table.items() if isinstance(node.value, dict)),
        commands=_unique(_commands(tree, root, manifests)),
        executables=(*tree.listing(child(root, "bin")).files, *_npm_programs(tree, root)),
        scripts=tree.listing(child(root, "scripts")).files,
        settings=tuple(setting for table in (*events, *servers) for setting in _strings(table)),
        problems=tuple(problems),
    )


def _npm_programs(tree: Tree, root: str) -> list[str]:
    try:
        package = parse_json(tree.read(child(root, "package.json")))
    except Unreadable:
        return []
    return (
        [name_of(package["name"].text or "")] if package["bin"].text else [name for name, _ in package["bin"].items()]
    )


def _unique(names: Iterator[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))


def _commands(tree: Tree, root: str, manifests: Sequence[Node]) -> Iterator[str]:
    named = [node.text for manifest in manifests for node in manifest["commands"].one_or_many() if node.text]
    for path in (locate(root, name) for name in named or ["commands"]):
        files = [name_of(path)] if tree.is_file(path) else tree.listing(path).files
        yield from (name.removesuffix(".md") for name in files if name.endswith(".md"))


def _strings(table: Node) -> Iterator[tuple[str, Prose]]:
    previous = None
    for node in table.strings():
        key = node.keys[-1] if node.keys else ""
        if node.prose:
            # In a list of arguments, a value belongs to the option before it.
            yield key if isinstance(key, str) else previous if key and previous else "", node.prose
        previous = node.value if node.value.startswith("-") and "=" not in node.value else None
