"""A result, written to a file in the form that the file's name asks for."""

import datetime
import json
import os
from pathlib import Path

from tumorboard.evidence import UnwritableFile
from tumorboard.export.files import write_file
from tumorboard.pipeline.result import Result

_ENDINGS = (".fhir.json", ".json", ".html", ".pdf")


def save(
    result: Result, path: str | os.PathLike[str], *, language: str = "en", meeting: datetime.date | None = None
) -> None:
    """Write a result, so that the file is either whole or untouched.

    Args:
        result: From `stage` or `review`.
        path: A name that ends in .html or .pdf for the board page, .json for the result, or .fhir.json for mCODE.
        language: Of the board page: "en" or "zh".
        meeting: The day of the board, against which a scan is judged stale. Today by default.

    Raises:
        TumorboardError: The file cannot be written, or a PDF lacks its extra, Pango or a font.
    """
    match ending_of(path):
        case ".json":
            write_file(path, _as_json(result.to_json()))
        case ".fhir.json":
            from tumorboard.export.fhir import fhir_bundle

            write_file(path, _as_json(fhir_bundle(result)))
        case ending:
            from tumorboard.export.board import board_page
            from tumorboard.export.pdf import print_pdf

            page = board_page(result, language, meeting)
            write_file(path, print_pdf(page, os.fspath(path)) if ending == ".pdf" else page)


def ending_of(path: str | os.PathLike[str]) -> str:
    for ending in _ENDINGS:
        if Path(path).name.lower().endswith(ending):
            return ending
    raise UnwritableFile(os.fspath(path), "its name gives no format", "End it in .html, .pdf, .json or .fhir.json.")


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
