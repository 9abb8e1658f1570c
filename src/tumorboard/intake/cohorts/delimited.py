"""CSV and TSV, with whichever separator the header has."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count

from tumorboard.evidence import UnreadableFile
from tumorboard.intake.cohorts.columns import Columns, Layout, no_header
from tumorboard.intake.cohorts.lines import LONGEST_LINE, TextFile
from tumorboard.intake.cohorts.rows import Cells, Sheet, find_header

MOST_BROKEN_QUOTES = 100

_SEPARATORS = ",\t;|"


def delimited_sheet(file: TextFile, columns: Columns) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    tried: list[list[str]] = []
    for separator in _SEPARATORS:
        head = (Cells(0, values) for values in csv.reader(io.StringIO(file.head, newline=""), delimiter=separator))
        found = find_header((row for row in head if any(row.values)), columns)
        if isinstance(found, Layout):
            spaced = any(f"{separator} {quote}{name}" in file.head for name in found.header[1:2] for quote in ("", '"'))
            rows = _rows(file, separator, spaced)
            found = find_header(rows, columns)
            if isinstance(found, Layout):
                return Sheet(None, found, rows, ragged=False)
        tried += found
    raise no_header(file.name, tried, columns)


class _Lines:
    """Lines for the parser, which can be handed back when a quote turns out never to close."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._fresh = iter(lines)
        self.returned: deque[str] = deque()
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self.returned.popleft() if self.returned else next(self._fresh))
        return self.taken[-1]


def _rows(file: TextFile, separator: str, spaced: bool) -> Iterator[Cells]:
    lines, broken = _Lines(file), 0
    parser = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    for number in count(1):
        lines.taken.clear()
        fault = None
        try:
            values = next(parser, None)
        except csv.Error as error:
            # Left to itself, an open quote swallows the patients below it. So only its own line is given up.
            first, *swallowed = lines.taken
            lines.returned.extendleft(reversed(swallowed))
            values = next(csv.reader([first], delimiter=separator, skipinitialspace=spaced))
            if swallowed or "end of data" in str(error) or first.count('"') % 2:
                fault = "it opens a quote that is not properly closed"
                if (broken := broken + 1) > MOST_BROKEN_QUOTES:
                    cause = (
                        f"over {MOST_BROKEN_QUOTES} rows have a quote that is not closed, the last of them row {number}"
                    )
                    raise UnreadableFile(file.name, cause, "Export it again, as XLSX if you can.") from None
        if values is None:
            return
        if any(map(str.strip, values)):
            yield Cells(number, values, fault)
