"""YAML with source positions. Keys and dates stay the strings that the author wrote."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import yaml

from pytest_plugin_evals.model.errors import Unreadable
from pytest_plugin_evals.model.source import Source
from pytest_plugin_evals.text import limits
from pytest_plugin_evals.text.document import Keys, Node, Place
from pytest_plugin_evals.text.json_text import TOO_DEEP

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeLoader
else:
    from yaml import CSafeLoader as SafeLoader


class _Loader(SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        # A workflow's `on` would otherwise become True.
        return {str(key.value): self.construct_object(value, deep) for key, value in node.value}

    def construct_untagged(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            return self.construct_mapping(node, deep=True)
        return self.construct_sequence(node, deep=True) if isinstance(node, yaml.SequenceNode) else node.value


for _tag in (None, *(f"tag:yaml.org,2002:{name}" for name in ("timestamp", "binary", "set", "omap", "pairs"))):
    _Loader.add_constructor(_tag, _Loader.construct_untagged)


def parse_yaml(source: Source, start: int = 0, end: int | None = None, *, unique_keys: bool = False) -> Node:
    """The last document in `source.text[start:end]`; GitLab puts a header document before the real one."""
    text = source.text[start:end]
    try:
        _refuse_excess(source.path, text)
        root = [None, *yaml.compose_all(text, _Loader)][-1]
        if root is None:
            return Node(source, None, lambda keys: Place(None, (start, start)))
        if unique_keys:
            _refuse_repeated_keys(root, set())
        value = _Loader("").construct_document(root)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # the scanner reads ahead, and can meet its own limit first
            raise Unreadable(source.path, TOO_DEEP) from None
        at = start + (error.problem_mark.index if error.problem_mark else 0)
        raise Unreadable(source.path, f"is not valid YAML: {error.problem}", source.span(at, at + 1)) from None
    except (yaml.YAMLError, ValueError, LookupError, TypeError) as error:  # a tag such as !!int on the wrong value
        raise Unreadable(source.path, f"is not valid YAML: {str(error).partition(chr(10))[0]}") from None
    return Node(source, value, partial(_find, root, start))


def _refuse_excess(path: str, text: str) -> None:
    """Count on the flat event stream, before anything recursive can overflow or multiply."""
    opened: list[tuple[str | None, int]] = []
    anchored: dict[str | None, tuple[int, int]] = {}
    deepest: list[int] = [0]
    size = growth = 0
    for event in yaml.parse(text, _Loader):
        size += 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            anchored[event.anchor] = (limits.YAML_ALIAS_GROWTH + 1, 0)  # an alias inside its own anchor never ends
            deepest.append(len(opened))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, began = opened.pop()
            depth = deepest.pop()
            anchored[anchor] = (size - began, depth - len(opened))
            deepest[-1] = max(deepest[-1], depth)
        elif isinstance(event, yaml.AliasEvent):
            nodes, height = anchored.get(event.anchor, (0, 0))
            size, growth = size + nodes, growth + nodes
            deepest[-1] = max(deepest[-1], len(opened) + height)
        if deepest[-1] > limits.NESTING:
            raise Unreadable(path, TOO_DEEP)
        if growth > limits.YAML_ALIAS_GROWTH:
            raise Unreadable(path, f"has aliases that expand past the limit of {limits.YAML_ALIAS_GROWTH:,} values")


def _refuse_repeated_keys(node: yaml.Node, visited: set[int]) -> None:
    if id(node) in visited or isinstance(node, yaml.ScalarNode):
        return
    visited.add(id(node))
    names = set()
    for entry in node.value:
        key, value = entry if isinstance(node, yaml.MappingNode) else (None, entry)
        if key is not None:
            if str(key.value) in names:
                problem = f"the key `{key.value}` is given twice, and the first would be lost"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            names.add(str(key.value))
        _refuse_repeated_keys(value, visited)


def _find(node: yaml.Node, offset: int, keys: Keys) -> Place:
    name = None
    for key in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            name, node = None, node.value[key]
        elif isinstance(node, yaml.MappingNode) and (pairs := [pair for pair in node.value if pair[0].value == key]):
            name, node = pairs[-1]
        else:
            break
    return Place(_extent(name, offset) if name else None, _extent(node, offset))


def _extent(node: yaml.Node, offset: int) -> tuple[int, int]:
    return offset + node.start_mark.index, offset + node.end_mark.index
