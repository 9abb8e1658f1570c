"""The date of each document, wherever it was given."""

import datetime

from tumorboard.pipeline.result import Result


def document_dates(result: Result) -> dict[str, datetime.date]:
    """By name: the record's own date, else the one that the reader found in the text. An undated document is absent."""
    read = sorted((finding.date, finding.document) for finding in result.findings if finding.date and finding.document)
    given = {document.name: document.date for document in result.documents if document.date}
    return {name: date for date, name in read} | given
