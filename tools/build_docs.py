"""Write the manual's page for each rule from its docstring: `python tools/build_docs.py`."""

import re
from pathlib import Path

from pytest_plugin_evals.engine.builtin import RULE_MODULES

FOLDER = Path(__file__).parent.parent / "docs/rules"
_NOTICE = "<!-- Built from the rule's docstring by tools/build_docs.py. -->"
_NAMED_FENCE = re.compile(r"^(`{3,}\w+) (\S+)$", re.MULTILINE)


def pages() -> dict[Path, str]:
    return {FOLDER / f"{module.RULE.name}.md": _page(module.RULE.name, module.__doc__ or "") for module in RULE_MODULES}


def _page(name: str, docstring: str) -> str:
    # Renderers hide what follows a fence's language, so the file's name goes above it.
    body = _NAMED_FENCE.sub(r"`\2`\n\n\1", docstring.strip())
    return f"{_NOTICE}\n\n# `{name}`\n\n{body}\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, "utf-8")
