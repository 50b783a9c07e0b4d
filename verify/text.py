"""Bytes as text, for data files and claim files alike."""

import io
from typing import TextIO

from verify.errors import InputError

# Left to choose among all encodings, a detector is often wrong on a short file.
_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def open_text(content: bytes, encoding: str | None = None) -> TextIO:
    """With every line end as `\\n`. Reading raises `UnicodeError` if the encoding is wrong."""
    if encoding is None:
        import chardet  # slow to start, and most commands read no file of the user's

        found = chardet.detect(content, include_encodings=_USUAL, max_bytes=len(content) + 1)
        if (encoding := found["encoding"]) is None:
            raise UnicodeError
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding)
    except LookupError:
        raise InputError(f"unknown encoding `{encoding}`") from None
