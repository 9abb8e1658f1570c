"""A cohort, and the record of one patient in it, whatever format they came from."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tumorboard.evidence import BadRecord, Patient, UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.patient import read_patient
from tumorboard.intake.settings import IntakeSettings


@dataclass(frozen=True, slots=True)
class Parcel:
    """A patient's files by relative path, for a machine that does not share our disks."""

    name: str
    files: Mapping[str, bytes]

    @classmethod
    def of(cls, root: Path) -> "Parcel":
        files, allowance = {}, limits.Allowance()
        try:
            for file in files_under(root):
                allowance.take_unpacked(root.name, file.stat().st_size)
                files[file.relative_to(root.parent).as_posix()] = file.read_bytes()
        except OSError as error:
            raise UnreadableFile(root.name, cause_of(error)) from error
        if not files:
            raise UnreadableFile(root.name, "it holds no files")
        return cls(root.name, files)

    def read(self, settings: IntakeSettings) -> Patient:
        with TemporaryDirectory(prefix="tumorboard-") as folder:
            for name, content in self.files.items():
                file = Path(folder, name)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            try:
                return read_patient([Path(folder, self.name)], settings)
            except UnreadableFile as error:
                raise UnreadableFile(error.name.removeprefix(f"{folder}/"), error.cause, error.remedy) from error


@dataclass(frozen=True, slots=True)
class Record:
    """One patient, or one stretch of the input that should have been one. Files stay unread until `patient`."""

    id: str
    content: Patient | Path | Parcel | BadRecord
    rows: tuple[int, ...] = ()
    """The lines or rows that it came from, counted from 1 as an editor shows them. A folder has none."""
    document_rows: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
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
                return replace(read_patient([self.content], settings), id=self.id)
            case Parcel():
                return replace(self.content.read(settings), id=self.id)
        characters = sum(len(document.text) for document in self.content.documents)
        limits.check(self.id, characters, limits.PATIENT_CHARACTERS, "characters for one patient")
        return self.content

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


def files_under(path: Path) -> list[Path]:
    return [file for file in (path, *sorted(path.rglob("*"))) if os.path.isfile(file)]  # noqa: PTH113  (never raises)


def cause_of(error: OSError) -> str:
    return (error.strerror or type(error).__name__).lower()
