"""The audit sheet: the sampled patients' reports, and empty cells for a person's stage.

It shows none of our answers, so that they cannot sway the auditor. It is itself a cohort that `bench staging` reads.
"""

from collections.abc import Iterator

from tumorboard.export.spreadsheets import Cell
from tumorboard.pipeline.cohort.outcome import Outcome

HEADER = {
    "id": 16,
    "gold_t": 9,
    "gold_n": 9,
    "gold_m": 9,
    "gold_group": 13,
    "edition": 10,
    "text": 110,
    "accession": 22,
    "line": 7,
    "date": 12,
    "kind": 10,
    "site": 8,
}

# What a spreadsheet's tallest row can show. A cohort's reader knows this length as one at which text is cut.
_PIECE_CHARACTERS = 1500
_PIECE_LINES = 15


def audit_rows(outcome: Outcome) -> list[list[Cell]]:
    result = outcome.result
    if result is None:
        return []
    # Given here, the site would vouch for a diagnosis that the run had to find for itself.
    given: dict[str, Cell] = {"id": outcome.record.id, "site": result.site if result.diagnosis_assumed else None}
    given["edition"] = result.stage.edition if result.stage else None
    rows = (
        given | {"accession": d.name, "date": str(d.date or ""), "kind": d.kind, "line": line, "text": text}
        for d in result.documents
        for line, text in enumerate(_pieces(d.text), 1)
    )
    return [[row.get(title) for title in HEADER] for row in rows]


def _pieces(text: str) -> Iterator[str]:
    """Each ends with a line or has the full length, so that joining them again gives the text exactly."""
    start = 0
    while start < len(text):
        piece = text[start : start + _PIECE_CHARACTERS]
        *lines, rest = piece.split("\n", _PIECE_LINES)
        if lines and (len(lines) == _PIECE_LINES or start + len(piece) < len(text)):
            piece = piece.removesuffix(rest)
        yield piece
        start += len(piece)
