"""Floors on the shared evaluation data, to catch a regression. Staging verifies every quote on the way."""

import datetime
import json
from statistics import mean

import pytest

import tumorboard
from tumorboard import Document


def staged(file, **options):
    for line in file.read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        documents = [
            Document(d["name"], d["text"], d.get("date") and datetime.date.fromisoformat(d["date"]), d.get("kind"))
            for d in record["documents"]
        ]
        yield record, tumorboard.stage(documents, site=record["site"], edition=record["edition"], **options)


def test_every_reported_fault_is_read_rightly(shared):
    results = list(staged(shared / "reported_faults.jsonl"))
    ours = {record["id"]: {axis: getattr(result, axis).value for axis in record["gold"]} for record, result in results}
    assert ours
    assert ours == {record["id"]: record["gold"] for record, _ in results}


@pytest.mark.parametrize("name", ["lung_en", "lung_zh"])
def test_fictional_patients_are_right_in_all_three_categories(shared, name):
    results = staged(shared / "cases" / f"{name}.jsonl")
    assert mean(all(getattr(result, a).value == record["gold"][a] for a in "tnm") for record, result in results) >= 0.9


@pytest.mark.parametrize(
    ("name", "derive_only", "floors"),
    [
        ("clean", False, {"t": 0.88, "n": 0.88}),
        ("clean", True, {"t": 0.76, "n": 0.79}),
        ("ocr", False, {"t": 0.85, "n": 0.86}),
    ],
)
def test_real_pathology_reports_are_right_by_the_digit(shared, name, derive_only, floors):
    results = list(staged(shared / "tcga_lung" / f"{name}.jsonl", derive_only=derive_only))
    for axis, floor in floors.items():
        pairs = [(getattr(result, axis).value or "", record["gold"][axis]) for record, result in results]
        assert mean(ours[:2] == gold[:2] for ours, gold in pairs) >= floor, axis
