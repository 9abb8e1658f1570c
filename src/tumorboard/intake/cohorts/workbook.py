"""XLSX, read a row at a time."""

import datetime
import re
import sqlite3
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from defusedxml.ElementTree import iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from tumorboard.evidence import TumorboardError, UnreadableFile
from tumorboard.intake.cohorts.columns import Columns, Layout, no_header
from tumorboard.intake.cohorts.rows import Cells, Sheet, find_header
from tumorboard.intake.cohorts.values import whole_characters

LARGEST_UNPACKED = 8 * 1024**3
MOST_EXPANSION = 500
MOST_ROWS = 1_048_576

_EXACT_DIGITS = 15
_ZERO_PADDED = re.compile(r"0[-0\\ ]*0")
_STRING, _TEXT, _RUN = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "t", "r"))


class _StringsOnDisk:
    """Excel keeps all of a workbook's text in one list, which openpyxl would hold in memory."""

    def __init__(self, source: BinaryIO, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        scratch.execute("CREATE TABLE strings (number INTEGER PRIMARY KEY, text TEXT)")
        scratch.executemany("INSERT INTO strings VALUES (?, ?)", enumerate(self._texts(source)))

    @staticmethod
    def _texts(source: BinaryIO) -> Iterator[str]:
        events = iterparse(source, ("start", "end"))
        _, root = next(events)
        for event, element in events:
            if event == "end" and element.tag == _STRING:
                yield "".join(part.findtext(_TEXT) or "" for part in (element, *element.iterfind(_RUN)))
                root.clear()

    def __getitem__(self, number: int) -> str:
        (text,) = self._scratch.execute("SELECT text FROM strings WHERE number = ?", (number,)).fetchone()
        return str(text)


class _Reader(ExcelReader):
    def __init__(self, file: BinaryIO, scratch: sqlite3.Connection) -> None:
        super().__init__(file, read_only=True, data_only=True, keep_links=False)
        self._scratch = scratch

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
            with self.archive.open(part.PartName[1:]) as source:
                self.shared_strings = _StringsOnDisk(source, self._scratch)  # type: ignore[assignment,arg-type]


def workbook_sheets(
    name: str, file: BinaryIO, columns: Columns, scratch: sqlite3.Connection
) -> tuple[list[Sheet], list[str]]:
    """The sheets that hold a table of reports, and the names of the others."""
    with _reading(name):
        _check_archive(name, file)
        reader = _Reader(file, scratch)
        reader.read()
        every: list[Any] = list(reader.wb.worksheets)
    chosen = [s for s in every if (s.title == columns.sheet if columns.sheet else s.sheet_state == "visible")]
    if columns.sheet and not chosen:
        raise UnreadableFile(name, f'it has no sheet named "{columns.sheet}"')
    tables, tried = {}, []
    for sheet in chosen:
        rows = _rows(name, sheet)
        found = find_header(rows, columns)
        if isinstance(found, Layout):
            tables[sheet.title] = found, rows
        else:
            tried += found
    if not tables:
        raise no_header(name, tried, columns)
    # Beside a sheet of reports, one with only a "diagnosis" or "notes" column is a list of something else.
    tables = {title: table for title, table in tables.items() if table[0].has_whole_reports} or tables
    sheets = [Sheet(title if len(tables) > 1 else None, *table, ragged=True) for title, table in tables.items()]
    return sheets, [sheet.title for sheet in every if sheet.title not in tables]


def _check_archive(name: str, file: BinaryIO) -> None:
    members = zipfile.ZipFile(file).infolist()
    if not any(member.filename.startswith("xl/") for member in members):
        raise UnreadableFile(
            name, "it is an archive, but not an XLSX workbook", "Unpack it, or save it as XLSX or CSV."
        )
    packed, unpacked = sum(m.compress_size for m in members), sum(m.file_size for m in members)
    if unpacked > min(LARGEST_UNPACKED, MOST_EXPANSION * packed):
        raise UnreadableFile(name, f"it unpacks to over 8 GB, or over {MOST_EXPANSION:,} times its size")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, and they can quote a cell
            yield
    except (TumorboardError, sqlite3.OperationalError):
        raise
    except Exception as error:  # openpyxl has no error of its own: damage surfaces as any of a dozen built-in ones
        raise UnreadableFile(name, "it is damaged or cut short", "Export it again.") from error


def _rows(name: str, sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # many exporters state them wrongly, and rows beyond them would be dropped
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _reading(name):
            number, cells = next(rows, (0, ()))
            values = [_as_text(cell) for cell in cells]
        if not number:
            return
        if number > MOST_ROWS:
            raise UnreadableFile(name, f"it has over {MOST_ROWS:,} rows on a sheet")
        if any(map(str.strip, values)):
            yield Cells(number, values)


def _as_text(cell: Any) -> str:
    """What the cell shows. An id that is stored as a number may have its leading zeros in its format."""
    match value := cell.value:
        case None:
            return ""
        case str():
            return whole_characters(unescape(value))
        case datetime.date():
            return value.isoformat()[:10]
        case int() | float() if abs(value) >= 10**_EXACT_DIGITS:
            return f"{value:E}"
        case int() | float() if value == int(value):
            shape = cell.number_format or ""
            return str(int(value)).zfill(shape.count("0") if _ZERO_PADDED.fullmatch(shape) else 0)
    return str(value)
