"""The words of a script: quotes, escapes, comments and here-documents."""

from __future__ import annotations

import re
from collections.abc import Callable

# Each pattern that opens something also ends at the end of the text, so that nothing is scanned twice.
_BLANK = re.compile(r"(?:[^\S\n]+|\\\n)*(?:#[^\n]*)?")
_EXPANSION = r"\$\{\{.*?(?:\}\}|\Z)|\$\{[^}]*\}?|\$\(\(.*?(?:\)\)|\Z)"
_BARE_PIECE = re.compile(
    rf"""(?P<kept>{_EXPANSION}|(?<==)\([^)]*\)?)
        |(?P<nested>[$<>]\()
        |`(?P<ticked>[^`]*)`?
        |\$'(?P<ansi>(?:[^'\\]|\\.)*)'?
        |'(?P<literal>[^']*)'?
        |(?P<quote>")
        |\\(?P<escaped>.?)
        |(?P<plain>[^\s;&|()<>$`'"\\]+|\$)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_PIECE = re.compile(
    rf"""(?P<kept>{_EXPANSION})
        |(?P<nested>\$\()
        |`(?P<ticked>[^`]*)`?
        |(?P<quote>")
        |\\(?P<escaped>[$`"\\\n])
        |(?P<plain>[^$`"\\]+|.)""",
    re.VERBOSE | re.DOTALL,
)


class Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self._after_documents = 0

    @property
    def done(self) -> bool:
        return self.at >= len(self.text)

    def peek(self, pattern: re.Pattern[str]) -> str:
        """What the pattern matches after any blanks and comment, which are passed."""
        blank = _BLANK.match(self.text, self.at)
        self.at = blank.end() if blank else self.at
        found = pattern.match(self.text, self.at)
        return found[0] if found else ""

    def take(self, pattern: re.Pattern[str]) -> str:
        token = self.peek(pattern)
        self.at += len(token)
        if token == "\n":
            self.at, self._after_documents = max(self.at, self._after_documents), 0
        return token

    def word(self, substitute: Callable[[tuple[int, int] | None], None]) -> str | None:
        """The next word without its quoting.

        `substitute` reads the commands inside it: those between two offsets, or else from here to the closing bracket.
        """
        start, pieces, quoted = self.at, [], False
        while piece := (_QUOTED_PIECE if quoted else _BARE_PIECE).match(self.text, self.at):
            kind, self.at = piece.lastgroup or "", piece.end()
            if kind == "quote":
                quoted = not quoted
            elif kind in ("nested", "ticked"):
                substitute(piece.span(kind) if kind == "ticked" else None)
                pieces.append("$(...)")
            elif piece[0] != "\\\n":
                pieces.append(piece[kind])
        return "".join(pieces) if self.at > start else None

    def here_document(self, delimiter: str) -> tuple[int, int]:
        """The offsets of its body, which is passed over when the present line ends."""
        size = len(self.text)
        start = end = self._after_documents or self.text.find("\n", self.at) + 1 or size
        while end < size:
            following = self.text.find("\n", end) + 1 or size
            if self.text[end:following].strip() == delimiter:
                self._after_documents = following
                return start, end
            end = following
        self._after_documents = size
        return start, size
