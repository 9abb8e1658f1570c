"""JSON and JSON Lines: FHIR, or one record of a cohort."""

import json
import re
from collections.abc import Iterator

from tumorboard.evidence import BadRecord, UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.cohorts import parse_record
from tumorboard.intake.formats.own_output import refuse_own_output
from tumorboard.intake.source import Part, Report, Source

_SPACE = re.compile(r"\s*")


def read(source: Source, text: str) -> Iterator[Part]:
    limits.check(source.name, text.count("{") + text.count("["), limits.MARKUP_TAGS, "objects and lists")
    try:
        values = [item for value in _values(text) for item in (value if isinstance(value, list) else [value])]
    except ValueError as error:
        raise source.damaged("JSON") from error
    keys = {key for value in values if isinstance(value, dict) for key in value}
    if keys >= {"schema_version", "stage"}:
        refuse_own_output(source, "tumorboard")
    if "resourceType" in keys:
        from tumorboard.intake.formats import fhir

        yield from fhir.read(source, values)
    elif "documents" not in keys:
        raise UnreadableFile(source.name, 'it is JSON, but neither FHIR nor a record with "id" and "documents"')
    elif len(values) > 1:
        raise UnreadableFile(source.name, f"it is a cohort of {len(values):,} patients", "Use tumorboard batch.")
    else:
        try:
            record = parse_record(values[0], source.name)
        except BadRecord as error:
            raise UnreadableFile(error.name, error.cause, error.remedy) from error
        yield from (Report(document, patient_key=record.id, record=record) for document in record.documents)


def _values(text: str) -> Iterator[object]:
    decoder, position = json.JSONDecoder(strict=False), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        yield value
