"""One command of a script, and what the script's exit status tells about it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pytest_plugin_evals.text.shell.wrappers import Words, program_name


class Flow(NamedTuple):
    """How a command stands to the script around it. The defaults are those of a script's only command."""

    always_runs: bool = True
    runs_on_success: bool = True
    """If the script succeeded, the command ran."""
    succeeds_on_success: bool = True
    """If the script succeeded, so did the command."""
    decides: bool = True
    """If the script failed, the command did not succeed."""

    def inside(self, outer: Flow) -> Flow:
        return Flow(
            outer.always_runs and self.always_runs,
            (outer.runs_on_success and self.always_runs) or (outer.succeeds_on_success and self.runs_on_success),
            outer.succeeds_on_success and self.succeeds_on_success,
            outer.decides and self.decides,
        )


STATUS_LOST = Flow(succeeds_on_success=False, decides=False)
CONDITIONAL = Flow(always_runs=False, runs_on_success=False, succeeds_on_success=False, decides=False)


class Command(NamedTuple):
    forms: tuple[Words, ...]
    """Its words as written, then without each wrapper: `sudo npx tessl`, `npx tessl`, `tessl`."""
    start: int
    end: int
    redirected: bool = False
    """Its output goes to a file."""
    flow: Flow = Flow()
    fallbacks: tuple[tuple[Command, ...], ...] = ()
    """For each `||` list around it, the commands that have the last word when it fails."""

    @property
    def words(self) -> Words:
        return self.forms[-1]

    @property
    def programs(self) -> frozenset[str]:
        return frozenset(program_name(form[0]) for form in self.forms)

    def runs(self, wanted: Sequence[str]) -> bool:
        """Whether it has this program and these subcommands, and anywhere among its arguments the words after them.

        `git -C site push origin --tags` runs `git push --tags`. Neither `git stash push` nor `git push --help` does.
        """
        program, arguments = program_name(wanted[0]), _split_options(wanted[1:])
        return any(
            program_name(form[0]) == program and _has(_split_options(form[1:]), arguments) for form in self.forms
        )


def _has(given: list[str], wanted: list[str]) -> bool:
    if "--help" in given and "--help" not in wanted:
        return False
    subcommands = list(takewhile(lambda word: not word.startswith("-"), wanted))
    found, after_option = 0, False
    for word in given:
        if found == len(subcommands):
            break
        if word.removeprefix("./") == subcommands[found].removeprefix("./"):
            found += 1
        elif not word.startswith("-") and not after_option:
            return False
        after_option = word.startswith("-")
    return found == len(subcommands) and set(wanted[found:]) <= set(given)


def _split_options(words: Sequence[str]) -> list[str]:
    return [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
