"""The rows of a table, first as cells and then as what the cells mean."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from tumorboard.intake.cohorts.columns import ROLES, Columns, Layout, layout_of
from tumorboard.intake.cohorts.values import keyword

ROWS_ABOVE_HEADER = 50

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?e\+\d+")
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how an export stops Excel from dropping leading zeros
_FOOTER = re.compile(r"((grand |sub)?totals?|sum|count|合计|总计)\b.*|\(?\d+ rows?\b.*|```.*")
_CELL_ERRORS = frozenset({"#n/a", "#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!"})


@dataclass(frozen=True, slots=True)
class Cells:
    number: int
    values: list[str]
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str | None
    layout: Layout
    body: Iterator[Cells]
    ragged: bool
    """Whether a row may have more or fewer cells than the header, as in a workbook, and still be sound."""


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    sheet: str | None
    id: str | None
    fault: str | None = None
    texts: dict[str, str] = field(default_factory=dict)
    """Each report in the row, by its column if there are several."""
    values: dict[str, str] = field(default_factory=dict)
    """The other cells that are not blank, by their role."""
    gold: dict[str, str] = field(default_factory=dict)

    @property
    def place(self) -> str:
        return f"row {self.number} of {self.sheet}" if self.sheet else f"row {self.number}"


def find_header(rows: Iterator[Cells], columns: Columns) -> Layout | list[list[str]]:
    """Advance past the header and give its layout. If there is none, give the rows that were tried."""
    tried = []
    for row in islice(rows, ROWS_ABOVE_HEADER + 1):
        if layout := layout_of(row.values, columns):
            return layout
        tried.append(row.values)
    return tried


def meaning_of(cells: Cells, sheet: Sheet) -> Row | None:
    """None for a row that is no part of the data: a total, a footnote or the header again."""
    layout, values = sheet.layout, cells.values
    padded = values + [""] * (len(layout.header) - len(values))
    given_id, texts = padded[layout.roles["id"]].strip(), _reports(padded, layout)
    has_text = any(text.strip() for text in texts.values())
    if all(padded[index].strip() == layout.header[index] for index in (layout.roles["id"], *layout.texts)):
        return None
    if not has_text and _FOOTER.fullmatch(keyword(next(filter(str.strip, values), "")) or ""):
        return None
    if not sheet.ragged and not cells.fault and len(values) <= max(layout.roles["id"], min(layout.texts)):
        return Row(cells.number, sheet.name, None, "it has too few cells. Put quotes around text with line breaks")
    patient_id, fault = _patient_id(given_id)
    if not sheet.ragged and any(map(str.strip, values[len(layout.header) :])):
        fault = "it has more cells than the header. Put quotes around text that holds the separator"
    if any(keyword(padded[index]) in _CELL_ERRORS - {"#n/a"} for index in layout.texts):
        fault = "its report is a spreadsheet error"
    if patient_id is None and not has_text and not cells.fault:
        return None
    found = {role: padded[layout.roles[role]].strip() for role in ROLES[1:] if role in layout.roles}
    gold = {name: padded[index].strip() for name, index in layout.gold.items()}
    return Row(
        cells.number,
        sheet.name,
        patient_id,
        cells.fault or fault,
        texts,
        {role: value for role, value in found.items() if keyword(value)},
        {name: value for name, value in gold.items() if value},
    )


def _patient_id(cell: str) -> tuple[str | None, str | None]:
    """The id, or why there is none. A placeholder or a rounded number would merge strangers."""
    cell = kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell
    plain = keyword(cell)
    if plain is None or plain in _CELL_ERRORS:
        return None, "it has no id"
    if _ROUNDED_NUMBER.fullmatch(plain):
        return None, "a spreadsheet has rounded its id. Export the ids again as text"
    whole = _WHOLE_NUMBER.fullmatch(cell)
    return whole[1] if whole else cell, None


def _reports(values: list[str], layout: Layout) -> dict[str, str]:
    whole = [index for index in layout.texts if index not in layout.sections]
    texts = {layout.header[index] if len(whole) > 1 else "": _text(values[index]) for index in whole}
    parts = ((layout.header[index], _text(values[index])) for index in layout.texts if index in layout.sections)
    if headed := _under_headings(parts):
        texts[""] = f"{texts['']}\n\n{headed}" if texts.get("") else headed
    return texts


def _text(cell: str) -> str:
    return "" if cell.strip() in ("NULL", "#N/A", "\\N", "nan") else cell


def _under_headings(parts: Iterable[tuple[str, str]]) -> str:
    """The column's name becomes a heading, so that a history is not read as a finding."""
    return "\n\n".join(f"{name.replace('_', ' ').upper()}:\n{text}" for name, text in parts if text.strip())
