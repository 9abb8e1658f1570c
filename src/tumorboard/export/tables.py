"""The registrar's table: a row for each tumour, under NAACCR's item names where it has them."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from tumorboard.diseases.registry import registry_codes
from tumorboard.evidence import Claim, Evidence, Quote, Side
from tumorboard.export.notation import categories, category, flags_by_reason, tnm
from tumorboard.export.spreadsheets import Cell
from tumorboard.intake.cohorts import Record
from tumorboard.pipeline.cohort.outcome import Fate, Outcome
from tumorboard.pipeline.result import OtherTumour, Result
from tumorboard.staging.stage import Stage

_BLOCKS = {
    "c": "AJCC TNM Clin",
    "p": "AJCC TNM Path",
    "yc": "AJCC TNM Post Therapy Clin (yc)",
    "yp": "AJCC TNM Post Therapy Path (yp)",
    "r": "Recurrence",
}
_LATERALITY = {Side.RIGHT: "1", Side.LEFT: "2", Side.BOTH: "4"}
_UNKNOWN_LATERALITY = "9"
_MOST_QUOTES = 3

HEADER = {
    "Patient ID Number": 18,
    "Tumour": 9,
    "Source rows": 12,
    "Outcome": 16,
    "Stage": 24,
    "Needs review": 9,
    "Review reasons": 50,
    "Site": 10,
    "Primary Site": 9,
    "Laterality": 11,
    "Side": 7,
    "Histology": 17,
    "Histologic Type ICD-O-3": 11,
    "Grade": 8,
    "Tumor Size Summary": 11,
    "Regional Nodes Positive": 10,
    "Regional Nodes Examined": 11,
    "TNM Edition Number": 9,
    "Edition assumed": 10,
    "Diagnosis assumed": 11,
    **{f"{block} {item}": 13 for block in _BLOCKS.values() for item in ("T", "N", "M", "Stage Group")},
    "Possible groups": 16,
    "Current extent": 24,
    **{title: width for axis in "TNM" for title, width in ((f"{axis} status", 11), (f"{axis} evidence", 60))},
    "Clinical stage evidence": 60,
    "Histology evidence": 40,
    "Notes": 60,
}


def tumour_rows(outcome: Outcome) -> list[list[Cell]]:
    """A record that gave no stage still has a row, which says why. A doubt about a patient marks all their rows."""
    record, result, reasons = outcome.record, outcome.result, outcome.review_reasons
    shared: dict[str, Cell] = {
        "Patient ID Number": record.id,
        "Source rows": _ranges(record.rows),
        "Outcome": outcome.fate.value,
        "Needs review": _yes(result is None or bool(reasons)),
        "Review reasons": ", ".join(reasons) or None,
    }
    rows: list[dict[str, Cell]]
    if result is None:
        rows = [{"Notes": outcome.error}]
    elif outcome.fate is Fate.DUPLICATE:
        rows = [{"Notes": f"The same as line {record.copy_of}."}]
    else:
        others = enumerate(result.other_tumours, 2 if result.stage else 1)
        rows = [_first(record, result), *({"Tumour": number} | _other(record, other) for number, other in others)]
        if outcome.fate is Fate.ANOTHER_SITE:  # that tumour's row says it all
            rows[:2] = [rows[1] | rows[0]]
    return [[cells.get(title) for title in HEADER] for cells in (shared | row for row in rows)]


def _first(record: Record, result: Result) -> dict[str, Cell]:
    notes = [result.reason, *result.warnings, *(f"{s.name}: {s.reason} ({s.detail})." for s in result.skipped)]
    row: dict[str, Cell] = {"Notes": " ".join(filter(None, notes)) or None}
    if stage := result.stage:
        row |= {"Tumour": 1, "Diagnosis assumed": _yes(result.diagnosis_assumed)}
        row |= _described(result, stage) | _staged(stage, result.current, result.clinical)
        if any(other.stage for other in result.other_tumours):
            row |= _sources(record, result.histology, stage, result.current, result.clinical)
    return row


def _other(record: Record, other: OtherTumour) -> dict[str, Cell]:
    said = other.description
    row: dict[str, Cell] = {"Site": other.site, "Notes": _grounded(f"{said.value}, {said.why}", said.evidence)}
    if other.stage:
        row |= _described(other, other.stage) | _staged(other.stage)
    else:
        row["Outcome"] = Fate.ANOTHER_SITE.value
    return row | _sources(record, said, other.stage)


def _described(tumour: Result | OtherTumour, stage: Stage) -> dict[str, Cell]:
    primary, histology = stage.primary, tumour.histology
    side, size = (primary.side, primary.size_mm) if primary else (None, None)
    cells: dict[str, Cell] = {
        "Site": tumour.site,
        "Side": side.value if side else None,
        "Grade": tumour.grade.value if tumour.grade else None,
        "Tumor Size Summary": None if size is None else max(1, math.floor(size + 0.5)),
        "Regional Nodes Positive": stage.nodes_positive,
        "Regional Nodes Examined": stage.nodes_examined,
    }
    if histology and histology.value:
        cells |= {"Histology": histology.value, "Histology evidence": _quoted(histology.evidence)}
    if codes := registry_codes(tumour.site or ""):
        cells["Primary Site"] = codes.site.get(primary.site or "" if primary else "", codes.unspecified_site)
        cells["Histologic Type ICD-O-3"] = codes.histology.get(histology.value or "") if histology else None
        if codes.paired:
            cells["Laterality"] = _LATERALITY.get(side, _UNKNOWN_LATERALITY) if side else _UNKNOWN_LATERALITY
    return cells


def _staged(stage: Stage, current: Stage | None = None, clinical: Stage | None = None) -> dict[str, Cell]:
    flags = flags_by_reason((*stage.flags, *(current.flags if current else ())))
    reasons = (f"{reason.value}: {flag.why}" for reason, found in flags.items() for flag in found)
    cells: dict[str, Cell] = {
        "Stage": _written(stage),
        "TNM Edition Number": f"{stage.edition:02}",
        "Edition assumed": _yes(stage.edition_assumed),
        "Possible groups": ", ".join(stage.possible_groups) or None,
    }
    if flags:
        cells["Review reasons"] = " | ".join(reasons)
    for axis, claim in categories(stage).items():
        cells[f"{axis.upper()} status"] = claim.status.value
        cells[f"{axis.upper()} evidence"] = _grounded(claim.why, claim.evidence)
    if current:
        cells["Current extent"] = _written(current)
        if _prefix(current) not in ("c", "p", _prefix(stage)):
            cells |= _block(current)
    if clinical:
        cells |= _block(clinical) | {"Clinical stage evidence": _basis(clinical)}
    return cells | _block(stage)


def _basis(stage: Stage) -> str:
    """A whole stage's grounds in one cell, with its own doubts, which say nothing against the row's main stage."""
    grounds = (
        f"{category(claim, axis)} {claim.status.value}, {_grounded(claim.why, claim.evidence)}"
        for axis, claim in categories(stage).items()
    )
    return " | ".join((*grounds, *(f"To review: {flag.why}" for flag in stage.flags)))


def _written(stage: Stage) -> str:
    return f"{tnm(stage)}, {stage.group.value or 'group unknown'}"


def _prefix(stage: Stage) -> str:
    """Which classification a stage belongs to. Its categories may mix prefixes, as pT2a pN0 cM0 does."""
    prefixes = [claim.prefix or "" for claim in categories(stage).values()]
    basis = "p" if stage.basis == "pathological" else "c"
    if "r" in prefixes:
        return "r"
    return f"y{basis}" if any(prefix.startswith("y") for prefix in prefixes) else basis


def _block(stage: Stage) -> dict[str, Cell]:
    block = _BLOCKS[_prefix(stage)]
    claims: dict[str, Claim[str]] = {axis: claim for axis, claim in categories(stage).items() if claim.value}
    cells: dict[str, Cell] = {f"{block} {axis.upper()}": category(claim, axis) for axis, claim in claims.items()}
    return cells | {f"{block} Stage Group": stage.group.value}


def _sources(record: Record, about: Claim[str], *stages: Stage | None) -> dict[str, Cell]:
    """Of a patient with several tumours, only the rows that this one's evidence comes from."""
    claims = (about, *(claim for stage in stages if stage for claim in categories(stage).values()))
    documents = {item.document for claim in claims for item in claim.evidence if isinstance(item, Quote)}
    rows = [row for name in documents for row in record.document_rows.get(name, ())]
    return {"Source rows": _ranges(rows or record.rows)}


def _grounded(why: str, evidence: Sequence[Evidence]) -> str:
    return ": ".join(filter(None, (why.rstrip("."), _quoted(evidence))))


def _quoted(evidence: Sequence[Evidence]) -> str:
    quotes = [item for item in dict.fromkeys(evidence) if isinstance(item, Quote)]
    shown = [
        f"“{' '.join(quote.quote.split())}” ({quote.document}{f', page {quote.page}' if quote.page else ''})"
        for quote in quotes[:_MOST_QUOTES]
    ]
    return "; ".join(shown + [f"and {len(quotes) - len(shown)} more"] * (len(quotes) > len(shown)))


def _ranges(numbers: Iterable[int]) -> str | None:
    """ "2 to 4; 9". A spreadsheet would take "2-4" for a date."""
    runs = groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return "; ".join(f"{span[0]} to {span[-1]}" if len(span) > 1 else str(span[0]) for span in spans) or None


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
