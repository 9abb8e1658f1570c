"""The reports in a table's cells, read as they would be from files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tumorboard.evidence import Document, Patient
from tumorboard.intake.detect import read_any
from tumorboard.intake.limits import Allowance
from tumorboard.intake.patient import patient_from
from tumorboard.intake.settings import IntakeSettings
from tumorboard.intake.source import Part, Report, Source

_MARKUP = re.compile(r"\s*(?:\{\\rtf|<)")
_ESCAPED_BREAK = re.compile(r"(?:\\r)?\\n|\\\.br\\")


def read_cells(patient: Patient, accessions: Mapping[str, str], settings: IntakeSettings) -> Patient:
    """`patient` has each report as the table holds it, and `accessions` the accession of each by name."""
    allowance = Allowance()
    parts = [
        replace(part, accession=accessions.get(document.name, "")) if isinstance(part, Report) else part
        for document in patient.documents
        for part in _parts(document, settings, allowance)
    ]
    read = patient_from(parts, [patient.id])
    skipped, warnings = patient.skipped + read.skipped, patient.warnings + read.warnings
    return replace(patient, documents=read.documents, skipped=skipped, warnings=warnings)


def _parts(cell: Document, settings: IntakeSettings, allowance: Allowance) -> Iterator[Part]:
    """Laboratory systems keep a report as RTF or HTML, and databases export its line breaks as escapes."""
    if not _MARKUP.match(cell.text):
        yield Report(cell if "\n" in cell.text else replace(cell, text=_ESCAPED_BREAK.sub("\n", cell.text)))
        return
    for part in read_any(Source(cell.name, cell.text.strip().encode(), settings, allowance, read_any, "utf-8")):
        if isinstance(part, Report):
            inner = part.document
            part = replace(part, document=replace(inner, date=cell.date or inner.date, kind=cell.kind or inner.kind))
        yield part
