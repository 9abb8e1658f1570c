"""A cohort, and the record of one patient in it, whatever format they came from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tumorboard.evidence import BadRecord, Patient, UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.cohorts.cells import read_cells
from tumorboard.intake.cohorts.parcel import Parcel, read_files
from tumorboard.intake.identity import identity_warnings
from tumorboard.intake.settings import IntakeSettings
from tumorboard.intake.source import Report


@dataclass(frozen=True, slots=True)
class Record:
    """One patient, or one stretch of the input that should have been one. Files stay unread until `patient`."""

    id: str
    content: Patient | Path | Parcel | BadRecord
    rows: tuple[int, ...] = ()
    """The lines or rows that it came from, counted from 1 as an editor shows them. A folder has none."""
    document_rows: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    accessions: Mapping[str, str] | None = None
    """Of each document that has one. Only a table's record has this mapping."""
    duplicate_rows: int = 0
    """How many of `rows` only repeat others."""
    copy_of: int | None = None
    """The earlier line that this whole record repeats."""
    gold: Mapping[str, Any] = field(default_factory=dict)
    meta: Mapping[str, Any] = field(default_factory=dict)

    def patient(self, settings: IntakeSettings) -> Patient:
        match self.content:
            case BadRecord():
                raise self.content
            case Path():
                return replace(read_files(self.content, settings), id=self.id)
            case Parcel():
                return replace(self.content.read(settings), id=self.id)
        characters = sum(len(document.text) for document in self.content.documents)
        limits.check(self.id, characters, limits.PATIENT_CHARACTERS, "characters for one patient")
        if self.accessions is not None:
            return read_cells(self.content, self.accessions, settings)
        documents = self.content.documents
        strangers = identity_warnings(list(map(Report, documents))) if documents[1:] else []
        return replace(self.content, warnings=(*strangers, *self.content.warnings)) if strangers else self.content

    def portable(self) -> "Record":
        """The same record with its files inside it."""
        if not isinstance(self.content, Path):
            return self
        try:
            return replace(self, content=Parcel.of(self.content))
        except UnreadableFile as error:
            return replace(self, content=BadRecord(error.name, error.cause, error.remedy))


@dataclass(frozen=True, slots=True)
class Cohort:
    name: str
    format: str
    sha256: str
    size: int
    """The number of records."""
    records: Callable[[], Iterator[Record]]
    """Each call starts again from the first, and gives the same records."""
    notes: tuple[str, ...] = ()
    """How the input was understood, and what in it was passed over."""
