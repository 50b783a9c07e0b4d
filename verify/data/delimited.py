"""The rows of a text file whose cells are parted by a separator."""

import bz2
import csv
import gzip
import lzma
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from verify.data.cells import Row, is_number
from verify.data.limits import MAX_FILE_BYTES, check_bytes
from verify.errors import InputError
from verify.runtime.text import open_text

WHITESPACE = " "
_SEPARATORS = "\t;|, "
_NAMED = {"tab": "\t", "\\t": "\t", "space": WHITESPACE, "comma": ",", "semicolon": ";"}
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 1000
# What parts no cells: quoted text, punctuation before a word, and a lone decimal comma.
_WITHIN_A_CELL = re.compile(
    r'"[^"]*"?|[;|] ?(?=[^\W\d])|(?<= )[-+]?\d+,\d+(?= |$)|^[-+]?\d+,\d+(?= \S)'
)


def read_text(
    path: Path, encoding: str | None, separator: str | None
) -> tuple[Iterator[Row], str, int]:
    """The rows that are not empty, their separator, and about how many they are."""
    file = open_text(_content(path), encoding)
    lines = filter(str.strip, file)
    first = list(islice(lines, _SAMPLE_LINES))
    count = len(first) + sum(1 for _ in lines)
    separator = _sniffed(first) if separator is None else _NAMED.get(separator.lower(), separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"the separator is one character, `tab` or `space`, not `{separator}`")
    file.seek(0)
    # An encoding that the user names may leave the byte-order mark in.
    return (
        _split(chain([file.readline().removeprefix("\ufeff")], file), separator),
        separator,
        count,
    )


def _content(path: Path) -> bytes:
    if (opener := _OPENERS.get(path.suffix.lower())) is None:
        return path.read_bytes()
    with opener(path) as file:
        pieces = list(islice(iter(lambda: file.read(10**6), b""), MAX_FILE_BYTES // 10**6 + 1))
    check_bytes(sum(map(len, pieces)))
    return b"".join(pieces)


def _sniffed(lines: list[str]) -> str:
    """The sniffer wants rows that agree, so it is shown the commonest outline of the lower ones."""
    lower = (line.strip(" \n")[:_SAMPLE_CHARACTERS] for line in lines[len(lines) // 2 :])
    outlines = Counter(re.sub(r"[^\t;|, ]+", "x", _WITHIN_A_CELL.sub("x", line)) for line in lower)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(
            max(outlines, key=outlines.__getitem__, default=""), _SEPARATORS
        ).delimiter
    except csv.Error:
        return ","


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == WHITESPACE:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if reader.line_num > line:
            _refuse_swallowed_rows(Row(line, cells), reader.line_num, separator)
        if any(map(str.strip, cells)):
            yield Row(line, cells)
        line = reader.line_num + 1


def _refuse_swallowed_rows(row: Row, last: int, separator: str) -> None:
    """A quoted cell may hold line breaks, but not the numbers of other rows."""
    for cell in row.cells:
        if "\n" in cell and cell.count(separator) >= len(row.cells) - 1:
            pieces = cell[:100_000].replace('"', "").replace("\n", separator).split(separator)
            if any(map(is_number, pieces)):
                raise InputError(
                    f'row {row.line}: a quote (") opens here and runs on to row {last}, so these '
                    "rows would be one cell; close the quote, or write out what a ditto mark means"
                )
