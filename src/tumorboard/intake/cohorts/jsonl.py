"""Cohorts in JSON Lines: one patient a line."""

import datetime
import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tumorboard.evidence import BadRecord, Document, Patient, UnreadableFile, distinct_names
from tumorboard.intake.cohorts.lines import LONGEST_LINE, TextFile
from tumorboard.intake.cohorts.record import Cohort, Record
from tumorboard.intake.cohorts.values import date_readings, keyword, parse_edition, whole_characters

_OPENS_AS_JSON = re.compile(r'(?:(?:```|//)[^\r\n]*[\r\n]|\s)*+(?:\{\s*["}]|\[\s*[{\]])')
_OPENS_AS_ONE_VALUE = re.compile(r'\s*(?:\[\s*[{\]]|\{[ \t]*[\r\n]\s*")')
_ID = re.compile(r'\s*\{\s*"id"\s*:\s*"([^"\\]{1,200})"')
_NO_RECORD = ("```", "//")


def looks_like_json(head: str) -> bool:
    return _OPENS_AS_JSON.match(head) is not None


def parse_record(fields: object, name: str) -> Patient:
    """A patient from one decoded line. `name` is what an error calls the line."""
    if not isinstance(fields, dict):
        raise BadRecord(name, "it is not a JSON object")
    patient_id, listed, site = _id_of(fields), fields.get("documents"), fields.get("site")
    if patient_id is None:
        raise BadRecord(name, 'it has no "id"')
    if not isinstance(listed, list) or not listed:
        raise BadRecord(name, 'it has no list of "documents"')
    documents = [_document(item, number, name) for number, item in enumerate(listed, 1)]
    if not any(document.text.strip() for document in documents):
        raise BadRecord(name, "its documents are empty")
    if not isinstance(site, str | None):
        raise BadRecord(name, 'its "site" is not text')
    try:
        edition = parse_edition(str(fields.get("edition")))
    except ValueError:
        raise BadRecord(name, 'its "edition" is not a whole number') from None
    return Patient(patient_id, distinct_names(documents), keyword(site or ""), edition)


def _id_of(fields: dict[str, Any]) -> str | None:
    value = fields.get("id")
    return str(value) if type(value) in (str, int) and str(value).strip() else None


def _document(fields: object, number: int, record: str) -> Document:
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise BadRecord(record, f'document {number} has no "text"')
    try:
        date = _date(fields.get("date"))
    except ValueError:
        raise BadRecord(record, f'the "date" of document {number} is unclear', "Write it as 2024-01-31.") from None
    name, kind = fields.get("name") or f"document {number}", fields.get("kind")
    return Document(str(name), whole_characters(fields["text"]), date, str(kind) if kind else None)


def _date(value: object) -> datetime.date | None:
    dates = set() if value is None else set(date_readings(str(value)).values())
    if len(dates) > 1:
        raise ValueError("either number could be the day")
    return dates.pop() if dates else None


def json_cohort(file: TextFile, sha256: str, scratch: sqlite3.Connection) -> Cohort:
    listed = _whole_file(file) if _OPENS_AS_ONE_VALUE.match(file.head) else None
    unit = "line" if listed is None else "record"
    scratch.execute("CREATE TABLE seen (id BLOB PRIMARY KEY, line INTEGER, content BLOB) WITHOUT ROWID")

    def lines() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(file if listed is None else listed, 1):
            if (bare := line.strip()) and not bare.startswith(_NO_RECORD):
                yield number, bare.removesuffix(",")

    def records() -> Iterator[Record]:
        for number, line in lines():
            yield _against_earlier(_record(line, file.name, unit, number), line, unit, scratch)

    return Cohort(file.name, "JSON Lines" if listed is None else "JSON", sha256, sum(1 for _ in lines()), records)


def _whole_file(file: TextFile) -> list[str] | None:
    """A JSON array, or one indented record, as the lines that it should have been. None if it is neither."""
    lines, length = [], 0
    for line in file:
        lines.append(line)
        if (length := length + len(line)) > LONGEST_LINE:
            raise UnreadableFile(file.name, "it is too large to read as one JSON value", "Write one record a line.")
    try:
        value = json.loads("".join(lines), strict=False)
    except (ValueError, RecursionError):
        return None
    return [json.dumps(item) for item in (value if isinstance(value, list) else [value])]


def _record(line: str, file: str, unit: str, number: int) -> Record:
    place = f"{unit} {number}"
    name = f"{file}, {place}"
    try:
        fields = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        where = f" at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        found = _ID.match(line)
        return Record(found[1] if found else place, BadRecord(name, f"it is not valid JSON{where}"), (number,))
    known = fields if isinstance(fields, dict) else {}
    content: Patient | BadRecord
    try:
        content = parse_record(fields, name)
    except BadRecord as error:
        content = error
    gold, meta = (value if isinstance(value := known.get(key), dict) else {} for key in ("gold", "meta"))
    return Record(_id_of(known) or place, content, (number,), gold=gold, meta=meta)


def _against_earlier(record: Record, line: str, unit: str, scratch: sqlite3.Connection) -> Record:
    """Every line gets its own result, so a repeated id is pointed out and never merged."""
    if not isinstance(record.content, Patient):
        return record
    key, number = record.id.encode(errors="surrogatepass"), record.rows[0]
    digest = hashlib.sha256(line.encode(errors="surrogatepass")).digest()
    scratch.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", (key, number, digest))
    first, first_digest = scratch.execute("SELECT line, content FROM seen WHERE id = ?", (key,)).fetchone()
    if first == number:
        return record
    if first_digest == digest:
        return replace(record, copy_of=first)
    warning = f"{unit.capitalize()} {first} has the same id. The two were staged apart."
    return replace(record, content=replace(record.content, warnings=(warning,)))
