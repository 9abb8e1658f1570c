"""Cohorts in tables. The rows of a patient may lie anywhere, so they are gathered on disk first."""

import datetime
import pickle
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tumorboard.evidence import BadRecord, Document, Patient, Skipped, distinct_names
from tumorboard.intake.cohorts.record import Record
from tumorboard.intake.cohorts.reports import FULL_CELL, Report, missing_line, reports_in
from tumorboard.intake.cohorts.rows import Row, Sheet, meaning_of
from tumorboard.intake.cohorts.values import DateOrder, date_readings, keyword, parse_edition

_MOST_LISTED = 10


@dataclass(slots=True)
class _DateColumn:
    """Whether the day or the month comes first is a property of the column, so all of it has a say."""

    given: DateOrder | None
    shown: frozenset[DateOrder] = frozenset()
    has_ambiguous: bool = False

    def see(self, text: str) -> None:
        try:
            readings = date_readings(text)
        except ValueError:
            return
        if len(readings) == 1:
            self.shown |= readings.keys()
        self.has_ambiguous |= len(set(readings.values())) > 1

    @property
    def order(self) -> DateOrder | None:
        return self.given or (next(iter(self.shown)) if len(self.shown) == 1 else None)

    def read(self, text: str) -> datetime.date | None:
        try:
            readings = date_readings(text)
        except ValueError:
            return None
        return readings.get(self.order or "mdy") or next(iter(readings.values()), None)

    def is_guess(self, text: str) -> bool:
        return self.order is None and self.read(text) is not None and len(set(date_readings(text).values())) > 1


class Table:
    def __init__(
        self, name: str, date_order: DateOrder | None, sites: Collection[str] | None, scratch: sqlite3.Connection
    ) -> None:
        self._name, self._sites, self._scratch = name, sites, scratch
        self._dates = _DateColumn(date_order)
        self._notes: list[str] = []
        scratch.executescript("""
            CREATE TABLE patients (number INTEGER PRIMARY KEY, id TEXT UNIQUE, stray TEXT);
            CREATE TABLE rows (patient INTEGER, row BLOB);
            CREATE INDEX rows_by_patient ON rows (patient);
        """)

    def add(self, sheet: Sheet) -> None:
        of_sheet = f" of {sheet.name}" if sheet.name else ""
        self._notes.append(f"Columns{of_sheet} read as {sheet.layout.describe()}.")
        passed_over, last_patient = [], None
        for cells in sheet.body:
            if (row := meaning_of(cells, sheet)) is None:
                passed_over.append(cells.number)
                continue
            self._dates.see(row.values.get("date", ""))
            patient = self._number_of(row.id)
            self._scratch.execute("INSERT INTO rows VALUES (?, ?)", (patient, pickle.dumps(row)))
            if row.id is None:
                mark = "UPDATE patients SET stray = coalesce(stray, ?) WHERE number = ?"
                self._scratch.execute(mark, (row.place, last_patient))
            else:
                last_patient = patient
        if passed_over:
            listed = ", ".join(map(str, passed_over[:_MOST_LISTED])) + (", ..." * (len(passed_over) > _MOST_LISTED))
            self._notes.append(
                f"Rows{of_sheet} passed over as totals, notes or headers: {len(passed_over)} ({listed})."
            )

    def _number_of(self, patient_id: str | None) -> Any:
        known = self._scratch.execute("SELECT number FROM patients WHERE id = ?", (patient_id,)).fetchone()
        return (
            known[0]
            if known
            else self._scratch.execute("INSERT INTO patients (id) VALUES (?)", (patient_id,)).lastrowid
        )

    @property
    def size(self) -> int:
        return int(self._scratch.execute("SELECT count(*) FROM patients").fetchone()[0])

    @property
    def notes(self) -> list[str]:
        if self._dates.has_ambiguous and self._dates.order is None:
            guess = "Dates like 03/04/2020 were read with the month first, as a guess. Settle it with --date-order."
            return [*self._notes, guess]
        return self._notes

    def records(self) -> Iterator[Record]:
        """In the order of each patient's first row."""
        for number, stray in self._scratch.execute("SELECT number, stray FROM patients ORDER BY number"):
            stored = self._scratch.execute("SELECT row FROM rows WHERE patient = ? ORDER BY rowid", (number,))
            rows: list[Row] = [pickle.loads(row) for (row,) in stored]
            numbers = tuple(row.number for row in rows)
            gold = {name: value for row in reversed(rows) for name, value in row.gold.items()}
            try:
                yield replace(self._record(rows, stray), rows=numbers, gold=gold)
            except BadRecord as error:
                yield Record(rows[0].id or rows[0].place, error, numbers, gold=gold)

    def _record(self, rows: Sequence[Row], stray: str | None) -> Record:
        for row in rows:
            if row.fault:  # a stage from the patient's other rows could be too low
                raise BadRecord(f"{self._name}, {row.place}", row.fault)
        dates = {text: self._dates.read(text) for row in rows if (text := row.values.get("date"))}
        reports = reports_in(rows, dates)
        if not reports:
            raise BadRecord(f"{self._name}, {rows[0].place}", "it has no text")
        kept: dict[tuple[str, datetime.date | None], Report] = {}
        skipped = []
        for report in reports:
            first = kept.setdefault((report.text(), report.date), report)
            if first is not report:
                first.repeats += [*(piece.row for piece in report.pieces), *report.repeats]
                skipped.append(Skipped(report.name, "duplicate", f"the same as {first.name}"))
        documents = distinct_names(Document(r.name, text, r.date, r.kind) for (text, _), r in kept.items())
        warnings = [*self._doubts_about_dates(rows, dates), *_doubts_about_text(kept.values())]
        if stray:
            warnings.append(f"The text in {stray} belongs to no patient, and may be the rest of this one's.")
        patient_id = str(rows[0].id)
        patient = Patient(patient_id, documents, self._site(rows), self._edition(rows), tuple(skipped), tuple(warnings))
        named = {document.name: report for document, report in zip(documents, kept.values(), strict=True)}
        sources = {name: tuple(piece.row.number for piece in report.pieces) for name, report in named.items()}
        accessions = {name: report.accession for name, report in named.items() if report.accession}
        used = {piece.row.place for report in kept.values() for piece in report.pieces}
        repeated = {row.place for report in kept.values() for row in report.repeats}
        return Record(
            patient_id, patient, document_rows=sources, accessions=accessions, duplicate_rows=len(repeated - used)
        )

    def _doubts_about_dates(self, rows: Sequence[Row], dates: dict[str, datetime.date | None]) -> Iterator[str]:
        if unread := next((row for row in rows if "date" in row.values and not dates[row.values["date"]]), None):
            yield f"The date in {unread.place} could not be read, so its report counts as undated."
        # One date alone decides only the edition, by its year, which is the same either way.
        if len(dates) > 1 and any(map(self._dates.is_guess, dates)):
            yield "The order of the reports rests on dates that were read with the month first, as a guess."

    def _site(self, rows: Sequence[Row]) -> str | None:
        """A column named "site" may as well hold a hospital or a lobe, so only a site that we cover counts."""
        named = {keyword(row.values["site"]) for row in rows if "site" in row.values}
        site = named.pop() if len(named) == 1 else None
        return site if self._sites is None or site in self._sites else None

    def _edition(self, rows: Sequence[Row]) -> int | None:
        editions = set()
        for row in rows:
            try:
                editions.add(parse_edition(row.values.get("edition", "")))
            except ValueError:
                raise BadRecord(f"{self._name}, {row.place}", "its edition is not a whole number") from None
        editions.discard(None)
        if len(editions) > 1:
            raise BadRecord(f"{self._name}, {rows[0].place}", "the rows of this patient name different editions")
        return editions.pop() if editions else None


def _doubts_about_text(reports: Iterable[Report]) -> Iterator[str]:
    for report in reports:
        last = report.ordered()[-1]
        if len(last.text) == FULL_CELL:
            yield f"The text in {last.row.place} fills a spreadsheet cell, so its end may have been cut off."
        if (line := missing_line(report)) is not None:
            yield f"Line {line} of {report.name} is not in the table."
