"""The formats of a cohort's results. Workers render each record to one line of JSON; the lines become the file."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from tumorboard.evidence import BadUsage
from tumorboard.export.spreadsheets import Cell, Header, write_csv, write_xlsx
from tumorboard.export.tables import HEADER, tumour_rows
from tumorboard.pipeline.cohort.outcome import Outcome


@dataclass(frozen=True, slots=True)
class Format:
    render: Callable[[Outcome], bytes]
    write: Callable[[BinaryIO, Iterable[bytes]], None]
    shows_plan: bool = False


def _line(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, check_circular=False)
    for ending in "\x85\u2028\u2029":  # JSON allows them raw, but many readers end a line at each
        text = text.replace(ending, f"\\u{ord(ending):04x}")
    return text.encode("utf-8", "backslashreplace")


def _render_result(outcome: Outcome) -> bytes:
    return _line(outcome.result.to_json() if outcome.result else {"id": outcome.record.id, "error": outcome.error})


def _render_rows(outcome: Outcome) -> bytes:
    return _line(tumour_rows(outcome))


def _write_lines(stream: BinaryIO, lines: Iterable[bytes]) -> None:
    stream.writelines(lines)


def _write_rows(
    write: Callable[[BinaryIO, Header, Iterable[Sequence[Cell]]], None], stream: BinaryIO, lines: Iterable[bytes]
) -> None:
    write(stream, HEADER, (row for line in lines for row in json.loads(line)))


_FORMATS = {
    ".jsonl": Format(_render_result, _write_lines, shows_plan=True),
    ".csv": Format(_render_rows, partial(_write_rows, write_csv)),
    ".xlsx": Format(_render_rows, partial(_write_rows, write_xlsx)),
}


def format_of(path: Path) -> Format:
    if found := _FORMATS.get(path.suffix.lower()):
        return found
    raise BadUsage(f"Cannot tell which format to give {path}. End its name in .jsonl, .csv or .xlsx.")
