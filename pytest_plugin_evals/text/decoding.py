"""Bytes to text, however the editor saved them."""

from __future__ import annotations

import codecs
import io
import json
import re
from typing import BinaryIO

_WINDOWS_FALLBACK = "plugin-evals-cp1252"


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_text)


def decode(data: bytes) -> str:
    # Despite its home, `detect_encoding` tells UTF-8, -16 and -32 apart for any text, with or without a BOM.
    text = data.decode(json.detect_encoding(data), _WINDOWS_FALLBACK)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decoding(stream: BinaryIO) -> io.TextIOWrapper:
    """`decode` for a file that is too large to hold."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, _WINDOWS_FALLBACK)


def is_binary(text: str) -> bool:
    """One stray NUL, as some exports leave, does not make a text binary; a tenth of random bytes are controls."""
    head = text[:8000]
    return "\0" in head and len(re.findall(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]", head)) > len(head) / 25 + 1
