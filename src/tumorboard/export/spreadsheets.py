"""Writing rows as CSV or XLSX, such that no cell becomes a formula."""

import codecs
import csv
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, BinaryIO, TypeAlias

Cell: TypeAlias = str | int | None
Header: TypeAlias = Mapping[str, int]
"""Each column's title, and its width in characters."""

LONGEST_CELL = 32_767
ROWS_A_SHEET = 1_048_575

_LINE_HEIGHT, _TALLEST_ROW = 15, 409
_CUT = " [cut]"
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# What XML cannot hold or would alter, and text that would be mistaken for the escape of such a character.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_csv(stream: BinaryIO, header: Header, rows: Iterable[Sequence[Cell]]) -> None:
    stream.write(codecs.BOM_UTF8)  # without it, Excel reads Chinese as noise
    writer = csv.writer(codecs.getwriter("utf-8")(stream, "backslashreplace"), quoting=csv.QUOTE_ALL)
    for row in chain([list(header)], rows):
        writer.writerow([_fitted(f"'{c}" if _FORMULA.match(c) else c) if isinstance(c, str) else c for c in row])


def write_xlsx(stream: BinaryIO, header: Header, rows: Iterable[Sequence[Cell]], *, wrap: bool = False) -> None:
    """A row at a time, going on to another sheet when one is full. `wrap` shows long cells whole."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(name="Calibri", size=11, bold=True)

    def cell(sheet: Any, value: Cell, title: bool = False) -> Any:
        if not isinstance(value, str):
            return value
        made: Any = WriteOnlyCell(sheet, _fitted(_NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)))
        made.data_type = "s"  # openpyxl makes a formula of text that starts with "="
        if wrap or title:
            made.alignment = wrapped
        if title:
            made.font = bold
        return made

    def new_sheet() -> Any:
        sheet = book.create_sheet(f"Sheet{len(book.sheetnames) + 1}")
        for number, width in enumerate(header.values(), 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.freeze_panes = "B2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{ROWS_A_SHEET + 1}"
        sheet.row_dimensions[1].height = _height(list(header), header)
        sheet.append([cell(sheet, title, title=True) for title in header])
        return sheet

    sheet = new_sheet()
    for written, row in enumerate(rows):
        if written and written % ROWS_A_SHEET == 0:
            sheet = new_sheet()
        if wrap:
            sheet.row_dimensions[written % ROWS_A_SHEET + 2].height = _height(row, header)
        sheet.append([cell(sheet, value) for value in row])
    book.save(stream)


def _height(row: Sequence[Cell], header: Header) -> int:
    """In points, enough for the row's wrapped text: not every spreadsheet fits a row when it opens a file."""
    lines = (
        sum(len(textwrap.wrap(line, width // (1 if line.isascii() else 2))) or 1 for line in str(value).splitlines())
        for value, width in zip(row, header.values(), strict=True)
    )
    return min(_TALLEST_ROW, _LINE_HEIGHT * max(lines))


def _fitted(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - len(_CUT)] + _CUT
