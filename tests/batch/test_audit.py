import json

import openpyxl
import pytest

from tumorboard import UnreadableFile
from tumorboard.intake.cohorts import read_labelled

BIOPSY = "Needle biopsy: adenocarcinoma of the lung."


def fill(sheet, labels):
    """Type {id: (t, n, m, group)} into each patient's first row."""
    book = openpyxl.load_workbook(sheet)
    for patient, *cells in book.active.iter_rows(min_row=2, max_col=5):
        for cell, label in zip(cells, labels.pop(patient.value, ()), strict=False):
            cell.value = label
    book.save(sheet)
    return sheet


def test_the_draw_is_seeded_and_reaches_every_stratum(batch, jsonl, report, read_output, tmp_path):
    flagged = {f"flagged{n}": BIOPSY for n in range(40)}
    cohort = jsonl(flagged, {"clean": report(2), "normal": "Chest CT: the lungs are clear."}, "{")

    def drawn(**options):
        _, summary = batch(cohort, audit_sample=8, **options)
        assert summary.audit["strata"]["flagged"] == {"drawn": 6, "of": 40}
        return [row["id"] for row in read_output(tmp_path / "out.jsonl.audit.xlsx")]

    first = drawn(seed=1)
    assert first[-2:] == ["clean", "normal"]
    assert first == drawn(seed=1, workers=2) != drawn(seed=2)


def test_the_sheet_gives_back_the_reports_exactly(batch, jsonl, tmp_path):
    texts = ["=A\r\n\x0c_x000D_ b\n" * 40, "肺" * 40_000, "\n" * 50 + "x" * 1499 + "\ny", "line\n" * 30]
    documents = [{"name": f"{n}.txt", "text": text, "date": "2020-03-04", "kind": "CT"} for n, text in enumerate(texts)]
    cohort = jsonl({"id": "007", "documents": documents})
    batch(cohort, audit_sample=5)
    (audited,) = read_labelled(fill(tmp_path / "out.jsonl.audit.xlsx", {"007": ["T1"]}))
    (original,) = read_labelled(cohort)
    assert audited.patient == original.patient


def test_a_filled_in_sheet_is_scored(batch, command, jsonl, report, tmp_path):
    batch(jsonl({"a": report(2), "b": report(6), "c": report(4)}), audit_sample=3, edition=8)
    sheet = tmp_path / "out.jsonl.audit.xlsx"
    with pytest.raises(UnreadableFile, match="filled in"):
        list(read_labelled(sheet))
    fill(sheet, {"a": ("pT1B", 0, None, "stage 1a2"), "b": ("T4", "N0")})
    assert next(read_labelled(sheet)).gold == {"t": "T1b", "n": "N0", "group": "IA2"}
    score = json.loads(command("bench", "staging", sheet, "--json").stdout)
    assert (score["cases"], score["metrics"]["t"], score["metrics"]["n"]) == (2, 0.5, 1)
    with pytest.raises(UnreadableFile, match=r"row 4.*gold_t"):
        list(read_labelled(fill(sheet, {"c": ["N2"]})))
