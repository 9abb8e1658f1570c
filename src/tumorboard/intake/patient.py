"""The files of one patient in, a Patient out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tumorboard.evidence import BadUsage, Patient, Skipped, UnreadableFile, distinct_names
from tumorboard.intake.detect import read_any
from tumorboard.intake.files import STANDARD_INPUT, File, files_at, printable
from tumorboard.intake.identity import identity_warnings
from tumorboard.intake.limits import Allowance
from tumorboard.intake.settings import IntakeSettings
from tumorboard.intake.source import Part, Report, Source
from tumorboard.intake.versions import current_reports

_DEFAULTS = IntakeSettings()
_CAUSES_IN_AN_ERROR = 5


def read_patient(paths: Sequence[str | Path], settings: IntakeSettings = _DEFAULTS) -> Patient:
    """Read files, folders and ZIP files, or standard input for "-", as the record of one patient.

    What is unreadable, repeated or superseded is listed in `skipped`, and doubts about the rest in `warnings`.
    Raises `UnreadableFile` if a path does not exist or nothing could be read.
    """
    if not paths:
        raise BadUsage("Name at least one file or folder.")
    allowance = Allowance()
    files = [file for path in paths for file in files_at(path, allowance)]
    patient = patient_from([part for file in files for part in _read(file, settings, allowance)], paths)
    return patient if patient.id else replace(patient, id=_id_from(paths[0]))


def patient_from(parts: Sequence[Part], origins: Sequence[str | Path]) -> Patient:
    """The reports that count, as one record. It has an id only if one of them gives it. An error names `origins`."""
    errors = [part for part in parts if isinstance(part, UnreadableFile)]
    reports, passed_over = current_reports(_named_apart([part for part in parts if isinstance(part, Report)]))
    skipped = (*map(_as_skipped, errors), *passed_over)
    if not reports:
        raise errors[0] if len(skipped) == len(errors) == 1 else _nothing_read(origins, skipped)

    doubts = [f"{report.document.name} {doubt}." for report in reports for doubt in report.doubts]
    return replace(
        next((report.record for report in reports if report.record), Patient("", ())),
        documents=tuple(report.document for report in reports),
        skipped=skipped,
        warnings=(*identity_warnings(reports), *doubts),
    )


def _read(file: File | UnreadableFile, settings: IntakeSettings, allowance: Allowance) -> Iterator[Part]:
    if isinstance(file, UnreadableFile):
        yield file
        return
    try:
        for part in read_any(Source(file.name, file.read(), settings, allowance, read_any)):
            if isinstance(part, Report):
                allowance.take_text(file.name, part.document.text)
            yield part
    except UnreadableFile as error:
        yield error


def _named_apart(reports: Sequence[Report]) -> list[Report]:
    documents = distinct_names(report.document for report in reports)
    return [replace(report, document=document) for report, document in zip(reports, documents, strict=True)]


def _as_skipped(error: UnreadableFile) -> Skipped:
    return Skipped(error.name, "unreadable", f"{error.cause}. {error.remedy}" if error.remedy else error.cause)


def _nothing_read(paths: Sequence[str | Path], skipped: Sequence[Skipped]) -> UnreadableFile:
    lines = [f"\n  {each.name}: {each.detail}" for each in skipped[:_CAUSES_IN_AN_ERROR]]
    more = f"\n  and {len(skipped) - len(lines):,} more" if len(skipped) > len(lines) else ""
    name = printable(str(paths[0])) + (" or the other paths" if len(paths) > 1 else "")
    return UnreadableFile(name, "no report could be read", f"The causes:{''.join(lines)}{more}")


def _id_from(given: str | Path) -> str:
    if str(given) == "-":
        return STANDARD_INPUT
    path = Path(given)
    return printable(path.resolve().name if path.is_dir() else path.stem)
