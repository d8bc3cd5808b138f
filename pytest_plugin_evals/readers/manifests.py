"""Plugin manifests of each host."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_plugin_evals.model.errors import Unreadable
from pytest_plugin_evals.model.finding import Finding
from pytest_plugin_evals.model.paths import child
from pytest_plugin_evals.model.plugin import Manifest
from pytest_plugin_evals.model.source import Prose
from pytest_plugin_evals.text.document import Node
from pytest_plugin_evals.text.json_text import parse_json
from pytest_plugin_evals.text.tree import Tree


class Form(NamedTuple):
    host: str
    file: str
    required: tuple[str, ...]


_TILE = Form("tessl", "tile.json", ("name", "version"))
_PORTABLE = Form("portable", "plugin.json", ("$schema", "name"))
_OPENCODE = Form("opencode", "package.json", ("name",))
_IN_FOLDERS = {
    ".tessl-plugin": Form("tessl", ".tessl-plugin/plugin.json", ("name", "version", "description")),
    ".claude-plugin": Form("claude", ".claude-plugin/plugin.json", ("name",)),
    ".codex-plugin": Form("codex", ".codex-plugin/plugin.json", ("name",)),
    ".cursor-plugin": Form("cursor", ".cursor-plugin/plugin.json", ("name",)),
}
_PATH_KEYS = (
    *("skills", "rules", "steering", "commands", "agents", "docs", "entrypoint", "logo"),
    *("hooks", "mcpServers", "lspServers", "outputStyles", "apps"),
)
_MAP_TILES = re.compile(r'"(?:tilejson|tiles|m(?:in|ax)zoom|tilewidth|bounds)"\s*:')
_BUILD_OUTPUT = ("dist/", "build/", "lib/", "out/")


def manifest_forms(tree: Tree, folder: str) -> list[Form]:
    """The manifests that make this folder a plugin, the one that takes precedence first."""
    listing = tree.listing(folder)
    forms = [
        form for name, form in _IN_FOLDERS.items() if name in listing.folders and tree.is_file(child(folder, form.file))
    ]
    # These three names serve other purposes too.
    if _PORTABLE.file in listing.files and "agent-plugins.org" in _text(tree, child(folder, _PORTABLE.file)):
        forms.insert(0, _PORTABLE)
    if _TILE.file in listing.files and not _MAP_TILES.search(_text(tree, child(folder, _TILE.file))):
        forms.append(_TILE)
    if _OPENCODE.file in listing.files and _is_opencode_plugin(tree, child(folder, _OPENCODE.file)):
        forms.append(_OPENCODE)
    return forms


def _text(tree: Tree, path: str) -> str:
    try:
        return tree.read(path).text
    except Unreadable:
        return ""


def _is_opencode_plugin(tree: Tree, path: str) -> bool:
    if "opencode" not in (text := _text(tree, path)):
        return False
    try:
        package = parse_json(tree.read(path))
    except Unreadable:
        return "@opencode-ai/plugin" in text
    labels = [package["name"].text, *(keyword.text for keyword in package["keywords"])]
    uses_api = any("@opencode-ai/plugin" in needs for key, needs in package.items() if key.endswith("ependencies"))
    return ("main" in package or "exports" in package) and (uses_api or any("opencode" in (x or "") for x in labels))


def read_manifest(tree: Tree, root: str, form: Form) -> tuple[Manifest, Node | None]:
    path = child(root, form.file)
    try:
        document = parse_json(tree.read(path))
        if not isinstance(document.value, dict):
            raise Unreadable(path, "must hold a JSON object", document.span)
    except Unreadable as error:
        return Manifest(form.host, path, problems=(error.finding(),)), None
    manifest = Manifest(
        form.host,
        path,
        document["name"].prose,
        document["version"].prose,
        document["interface"]["displayName"].text,
        tuple(_entry_points(document) if form is _OPENCODE else () if form is _PORTABLE else _named_paths(document)),
        tuple(_missing_keys(document, form)),
    )
    return manifest, document


def _missing_keys(document: Node, form: Form) -> Iterator[Finding]:
    for key in form.required:
        if not document[key].text:
            yield Finding(
                "missing-key",
                f"{document.source.path} needs `{key}`, as text.",
                spans=(document[key].span,),
                match=key,
                help=f"A {form.file} must have {', '.join(form.required)}, or its host will not load the plugin.",
            )


def _named_paths(document: Node) -> Iterator[tuple[str, Prose]]:
    for key in _PATH_KEYS:
        nodes = document[key].one_or_many()
        if key in ("skills", "rules", "steering"):  # tile.json maps each name to its file
            nodes += [entry.first("path", "rules") for _, entry in document[key].items()]
        yield from ((key, node.prose) for node in nodes if node.prose and not re.match(r"\w{2,}:", node.value))
    for key in ("logo", "composerIcon", "screenshots"):
        images = (node.prose for node in document["interface"][key].one_or_many())
        yield from ((f"interface.{key}", image) for image in images if image and ":" not in image.value)


def _entry_points(package: Node) -> Iterator[tuple[str, Prose]]:
    for key in ("main", "exports"):
        for node in package[key].strings():
            is_built = "scripts" in package and node.value.removeprefix("./").startswith(_BUILD_OUTPUT)
            if node.prose and not is_built:
                yield key, node.prose
