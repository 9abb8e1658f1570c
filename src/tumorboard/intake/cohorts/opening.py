"""Telling a cohort's format by its content."""

import hashlib
import os
import shutil
import sqlite3
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from tumorboard.evidence import BadUsage, UnreadableFile
from tumorboard.intake.cohorts.columns import Columns
from tumorboard.intake.cohorts.delimited import delimited_sheet
from tumorboard.intake.cohorts.folders import folder_cohort
from tumorboard.intake.cohorts.jsonl import json_cohort, looks_like_json
from tumorboard.intake.cohorts.lines import TextFile
from tumorboard.intake.cohorts.record import Cohort
from tumorboard.intake.cohorts.scratch import scratch_database
from tumorboard.intake.cohorts.table import Table

_USUAL_COLUMNS = Columns()
_ZIP, _OLD_OFFICE, _PDF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF"


@contextmanager
def open_cohort(
    path: str | os.PathLike[str],
    columns: Columns = _USUAL_COLUMNS,
    *,
    sites: Collection[str] | None = None,
    outputs: Collection[Path] = (),
) -> Iterator[Cohort]:
    """JSON Lines, CSV, TSV, XLSX or a folder; "-" is standard input. Memory does not grow with the cohort.

    A table's column for the site counts only where it names one of `sites`. `outputs` are no part of a folder.
    """
    name = os.fspath(path)
    with ExitStack() as stack:
        try:
            if Path(name).is_dir():
                cohort = folder_cohort(Path(name), outputs)
            else:
                file, scratch = stack.enter_context(_seekable(name)), stack.enter_context(scratch_database())
                cohort = _file_cohort(
                    "standard input" if name == "-" else Path(name).name, file, columns, sites, scratch
                )
        except FileNotFoundError:
            raise UnreadableFile(name, "there is no such file or folder") from None
        except OSError as error:
            raise UnreadableFile(name, (error.strerror or "it could not be opened").lower()) from error
        if not cohort.size:
            raise UnreadableFile(name, "it holds no records")
        if columns != _USUAL_COLUMNS and cohort.format not in ("CSV", "XLSX"):
            raise BadUsage(f"{name} is not a table, so it has no columns to name.")
        yield cohort


@contextmanager
def _seekable(name: str) -> Iterator[BinaryIO]:
    """A cohort is read more than once, so a pipe is copied first."""
    with ExitStack() as stack:
        source = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
        if not source.seekable():
            copy = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(source, copy)
            source = copy
        yield source


def _file_cohort(
    name: str, file: BinaryIO, columns: Columns, sites: Collection[str] | None, scratch: sqlite3.Connection
) -> Cohort:
    file.seek(0)
    signature = file.read(4)
    if signature == _OLD_OFFICE:
        raise UnreadableFile(name, "it needs a password, or is in the old XLS format", "Save it as plain XLSX or CSV.")
    if signature == _PDF:
        raise UnreadableFile(name, "it is one PDF, not a cohort", "Give the folder that holds the patients.")
    if signature == _ZIP:
        from tumorboard.intake.cohorts.workbook import workbook_sheets

        sha256 = _sha256(file)
        sheets, others = workbook_sheets(name, file, columns, scratch)
    else:
        text, sha256 = TextFile(name, file), _sha256(file)
        if looks_like_json(text.head) or name.lower().endswith((".jsonl", ".ndjson")):
            return json_cohort(text, sha256, scratch)
        sheets, others = [delimited_sheet(text, columns)], []
    table = Table(name, columns.date_order, sites, scratch)
    for sheet in sheets:
        table.add(sheet)
    notes = table.notes + [f"Sheets not read: {', '.join(others)}."] * bool(others)
    return Cohort(name, "XLSX" if signature == _ZIP else "CSV", sha256, table.size, table.records, tuple(notes))


def _sha256(file: BinaryIO) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(1 << 18):
        digest.update(block)
    return digest.hexdigest()
