"""Programs that only start another: `sudo`, `npx`, `bash -c` and their like."""

from __future__ import annotations

import re
from typing import NamedTuple

Words = tuple[str, ...]

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_MOST_WRAPPERS = 8
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_PYTHON = re.compile(r"python[\d.]*")
_SCRIPT_OPTION = re.compile(r"-[a-z]*c[a-z]*")


class _Wrapper(NamedTuple):
    valued: str = ""
    """Its options that take a value."""
    inert: str = ""
    """Its options with which the next word is not run."""
    operands: int = 0
    """How many words of its own come before the command."""
    fetches: bool = False
    """The command is named by its package."""


_PACKAGE_RUNNER = _Wrapper("-p --package --from --with --spec --python --registry -w --workspace", fetches=True)
_WRAPPERS = {
    "sudo": _Wrapper("-u -g -h -p -C -D --user --group", inert="-l -v"),
    "env": _Wrapper("-u -C --unset --chdir"),
    "time": _Wrapper("-f -o"),
    "timeout": _Wrapper("-k -s --kill-after --signal", operands=1),
    "nice": _Wrapper("-n"),
    "xargs": _Wrapper("-I -n -P -L -d -a -s -E"),
    "command": _Wrapper(inert="-v -V"),
    "python": _Wrapper("-W -X", inert="-c"),
    "node": _Wrapper("-r --require --import", inert="-e -p -c --eval --print --check"),
    "uv run": _Wrapper("--with --python -p --project --directory --group --extra --package --env-file"),
    **dict.fromkeys(_SHELLS, _Wrapper("-o -eo -euo -euxo", inert="-n -s")),
    **dict.fromkeys(("exec", "nohup", "stdbuf", "poetry run", "pipenv run", "bundle exec"), _Wrapper()),
    # These two run an installed program by its bare name as well.
    **dict.fromkeys(("pnpm", "pnpm exec", "yarn", "yarn exec", "yarn run"), _Wrapper("-C --dir --cwd --filter")),
    **dict.fromkeys(("npx", "pnpx", "bunx", "uvx", "npm exec", "bun x"), _PACKAGE_RUNNER),
    **dict.fromkeys(("pnpm dlx", "yarn dlx", "pipx run"), _PACKAGE_RUNNER),
}


def program_name(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    return "python" if _PYTHON.fullmatch(name) else name


def forms_of(words: Words) -> tuple[Words, ...]:
    forms = [words]
    while len(forms) <= _MOST_WRAPPERS and inline_script(forms[-1]) is None and (inner := _unwrap(forms[-1])):
        forms.append(inner)
    return tuple(forms)


def inline_script(words: Words) -> str | None:
    """The script that `bash -c` or `eval` is given."""
    program = program_name(words[0])
    if program == "eval":
        return " ".join(words[1:])
    if program in _SHELLS:
        for index, word in enumerate(words[1:-1], 1):
            if _SCRIPT_OPTION.fullmatch(word):
                return words[index + 1]
            if not word.startswith("-") and not words[index - 1].endswith("o"):
                break
    return None


def runs_its_input(words: Words) -> bool:
    return program_name(words[0]) in _SHELLS and "-n" not in words


def _unwrap(words: Words) -> Words:
    program = program_name(words[0])
    if len(words) > 1 and (wrapper := _WRAPPERS.get(f"{program} {words[1]}")):
        at = 2
    elif wrapper := _WRAPPERS.get(program):
        at = 1
    else:
        return ()
    while at < len(words) and (words[at].startswith("-") or ASSIGNMENT.match(words[at])):
        if words[at] in wrapper.inert.split():
            return ()
        at += 2 if words[at] in wrapper.valued.split() else 1
    inner = words[at + wrapper.operands :]
    if not (inner and wrapper.fetches):
        return inner
    return (_program_of_package(inner[0]), *inner[2 if inner[1:2] == ("--",) else 1 :])


def _program_of_package(package: str) -> str:
    """`tessl@latest` and `@tessl/cli` both give `tessl`."""
    scope, _, name = package.removeprefix("@").partition("@")[0].partition("==")[0].rpartition("/")
    return scope if name == "cli" and package.startswith("@") else name
