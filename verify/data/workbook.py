"""The rows of a sheet of an xlsx workbook.

The cells are taken from the sheet's XML. Loading it as an openpyxl workbook would hide which
formulas have no value, fail on faults in fonts and fills, and warn of parts that hold no data.
"""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from openpyxl.styles.numbers import builtin_format_code, is_date_format
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

from verify.data.cells import NoValue, Number, Row, is_number
from verify.data.selection import abridged, find_name
from verify.errors import InputError

_UNSAVED = NoValue(
    "this formula has no saved value; open the workbook in a spreadsheet program and save it"
)
_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)["']""")
_TRUE = ("1", "true")
_FIRST_ROWS = 200


class Workbook:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.notes: list[str] = []
        """Complete once the rows have been read."""
        main = dict(self._links("").values())["officeDocument"]
        book, links = fromstring(archive.read(main)), self._links(main)
        self._prefix = book.tag.removesuffix("workbook")
        self._sheets, self._visible = dict[str, str](), list[str]()
        for sheet in book.iterfind("{*}sheets/*"):
            kind, part = links[next((v for k, v in sheet.items() if k.endswith("}id")), "")]
            if kind == "worksheet":
                self._sheets[sheet.attrib["name"]] = part
                if sheet.get("state", "visible") == "visible":
                    self._visible.append(sheet.attrib["name"])
        settings = {key: value for child in book for key, value in child.items()}
        is_mac = settings.get("date1904") in _TRUE
        self._epoch = CALENDAR_MAC_1904 if is_mac else CALENDAR_WINDOWS_1900
        # Programs that cannot calculate ask for this, and may store 0 for every formula.
        self._uncalculated = settings.get("fullCalcOnLoad") in _TRUE
        parts = dict(links.values())
        self._strings = [self._text(item) for item in self._part(parts.get("sharedStrings"))]
        self._date_styles = _date_styles(self._part(parts.get("styles")))

    def rows(self, name: str | None) -> Iterator[Row]:
        """Those that are not empty, of this sheet or of the only one that holds a table."""
        if name is None:
            tables = self._visible
            if len(tables) > 1:
                tables = list(filter(self._holds_a_table, tables))
            if len(tables) == 1:
                name = tables[0]
            if name and len(self._sheets) > 1:
                self.notes.append(f"The data are those of the sheet {name}.")
        names = list(self._sheets)
        if name is None or (at := find_name(name, names)) is None:
            raise InputError(f"choose a sheet with --sheet: {', '.join(names)}")
        part, hidden = self._sheets[names[at]], list[str]()
        yield from _with_merges(self._rows(part, hidden), self._merges(part))
        if hidden:
            self.notes.append(
                f"Rows that the sheet hides or filters out count like the rest: {abridged(hidden)}."
            )

    def _holds_a_table(self, name: str) -> bool:
        rows = islice(self._rows(self._sheets[name], []), _FIRST_ROWS)
        return any(sum(c is _UNSAVED or is_number(c) for c in row.cells) > 1 for row in rows)

    def _part(self, name: str | None) -> Element:
        is_there = name is not None and name in self._archive.namelist()
        return fromstring(self._archive.read(str(name))) if is_there else Element("none")

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """By its id, the kind and the path of each part that this one refers to."""
        folder, name = posixpath.split(part)
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self._part(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def _text(self, item: Element) -> str:
        runs = (item, *item.findall(f"{self._prefix}r"))
        return "".join(run.findtext(f"{self._prefix}t", "") for run in runs)

    def _rows(self, part: str, hidden: list[str]) -> Iterator[Row]:
        row_tag, cell_tag, line = f"{self._prefix}row", f"{self._prefix}c", 0
        with self._archive.open(part) as source:
            for _, element in iterparse(source):
                if element.tag != row_tag:
                    continue
                line, cells = int(float(element.get("r", line + 1))), list[str]()
                place = 0
                for cell in element.findall(cell_tag):
                    letters = cell.get("r", "").rstrip("0123456789")
                    place = column_index_from_string(letters) if letters else place + 1
                    if text := self._cell(cell):
                        cells += [""] * (place - len(cells))
                        cells[place - 1] = text
                if any(map(str.strip, cells)):
                    if element.get("hidden") in _TRUE:
                        hidden.append(str(line))
                    yield Row(line, cells)
                element.clear()

    def _cell(self, cell: Element) -> str:
        kind, text = cell.get("t", "n"), cell.findtext(f"{self._prefix}v")
        if kind == "inlineStr":
            return "".join(map(self._text, cell.findall(f"{self._prefix}is")))
        is_empty = text is None or (not text and kind != "str")
        is_doubtful = is_empty or (self._uncalculated and text == "0")
        if is_doubtful and cell.find(f"{self._prefix}f") is not None:
            return _UNSAVED
        if not text:
            return ""
        if kind == "s":
            return self._strings[int(text)]
        if kind == "b":
            return "TRUE" if text in _TRUE else "FALSE"
        if kind != "n":
            return text
        try:
            if cell.get("s", "0") in self._date_styles:
                return str(from_excel(float(text), self._epoch))
            # Excel writes 0.1 as 0.10000000000000001.
            return Number(text if text.lstrip("-").isdigit() else repr(float(text)))
        except (ValueError, OverflowError):
            return text

    def _merges(self, part: str) -> set[str]:
        """They are listed after the rows, and a search is far quicker than a second parse."""
        found, tail = set[bytes](), b""
        with self._archive.open(part) as source:
            while piece := source.read(2**20):
                found.update(_MERGE.findall(tail + piece))
                tail = piece[-100:]
        return {area.decode() for area in found}


def _date_styles(styles: Element) -> set[str]:
    own = {form.get("numFmtId"): form.get("formatCode") for form in styles.iterfind("{*}numFmts/*")}
    formats = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/*"))
    codes = (own.get(number) or builtin_format_code(int(number)) for number in formats)
    return {str(style) for style, code in enumerate(codes) if is_date_format(code)}


def _with_merges(rows: Iterator[Row], areas: set[str]) -> Iterator[Row]:
    """The cells under a merged number are not gaps, which --complete-rows would pass over."""
    waiting = sorted(((range_boundaries(area), area) for area in areas), key=lambda m: -m[0][1])
    spans: list[tuple[range, int, NoValue]] = []
    for row in rows:
        spans = [span for span in spans if span[1] >= row.line]
        for places, _, why in spans:
            _cover(row, places, why)
        while waiting and waiting[-1][0][1] <= row.line:
            (left, top, right, bottom), area = waiting.pop()
            if top == row.line and isinstance(row.at(left - 1), Number):
                why = NoValue(f"the cells {area} are merged; give each its own value")
                spans.append((range(left - 1, right), bottom, why))
                _cover(row, range(left, right), why)
        yield row


def _cover(row: Row, places: range, why: NoValue) -> None:
    row.cells.extend([""] * (places.stop - len(row.cells)))
    row.cells[places.start : places.stop] = [why] * len(places)
