import datetime
import json

import pytest

from tumorboard import BadRecord, Document
from tumorboard.intake.cohorts import open_cohort, parse_record, read_labelled

RECORDS = [
    {"id": "007", "site": "lung", "edition": 8, "documents": [{"name": "ct", "text": "右肺肿块\u2028大小约3.4×2.1cm"}]},
    {"id": "b", "documents": [{"name": "ct", "text": "X.", "date": "2020-03-04", "kind": "CT"}], "gold": {"t": "T1"}},
]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
SAVINGS = {
    "no last line ending": "\n".join(LINES).encode(),
    "Windows": "\r\n\r\n".join(LINES).encode("utf-8-sig"),
    "old Mac": "\r".join(LINES).encode(),
    "PowerShell": "\r\n".join(LINES).encode("utf-16"),
    "GB18030": "\n".join(LINES).encode("gb18030"),
    "two files joined": b"".join(f"{line}\n".encode("utf-8-sig") for line in LINES),
    "pasted with its fence": "\n".join(["```json", *LINES, "```"]).encode(),
    "an array": json.dumps(RECORDS, indent=2).encode(),
}


@pytest.mark.parametrize("content", SAVINGS.values(), ids=SAVINGS)
def test_how_json_is_saved_changes_nothing(tmp_path, content):
    (path := tmp_path / "cohort.txt").write_bytes(content)
    with open_cohort(path) as cohort:
        assert [record.content for record in cohort.records()] == [parse_record(record, "") for record in RECORDS]


def test_a_record_becomes_a_patient():
    listed = [
        {"name": "ct", "text": " A ", "date": "2020-03-04T10:00:00+01:00", "kind": "CT"},
        {"name": "ct", "text": "B"},
    ]
    patient = parse_record({"id": 17, "site": " Lung", "edition": "8", "documents": listed, "ward": 3}, "line 1")
    assert (patient.id, patient.site, patient.edition) == ("17", "lung", 8)
    assert patient.documents == (Document("ct", " A ", datetime.date(2020, 3, 4), "CT"), Document("ct (2)", "B"))


FAULTS = {
    "no id": ({"id": None}, '"id"'),
    "no documents": ({"documents": []}, '"documents"'),
    "documents as text": ({"documents": "Mass."}, '"documents"'),
    "no text": ({"documents": [{"name": "ct"}]}, 'document 1 has no "text"'),
    "blank text": ({"documents": [{"text": " "}]}, "empty"),
    "an impossible date": ({"documents": [{"text": "X", "date": "2020-02-30"}]}, '"date"'),
    "an ambiguous date": ({"documents": [{"text": "X", "date": "03/04/2020"}]}, '"date"'),
    "a fractional edition": ({"edition": 8.5}, '"edition"'),
    "a list of sites": ({"site": ["lung"]}, '"site"'),
}


@pytest.mark.parametrize(("change", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_record_names_its_line_and_field(change, cause):
    with pytest.raises(BadRecord, match=f"line 9: .*{cause}"):
        parse_record(RECORDS[0] | change, "line 9")


def test_labels_come_with_their_records_even_where_these_are_bad(jsonl):
    good, bad, broken = read_labelled(jsonl(RECORDS[1], {"id": "c", "gold": {"n": "N0"}, "meta": {"x": 1}}, "[" * 9999))
    assert (good.patient.id, good.gold, good.meta) == ("b", {"t": "T1"}, {})
    assert (type(bad.patient), bad.gold, bad.meta) == (BadRecord, {"n": "N0"}, {"x": 1})
    assert (broken.id, type(broken.patient)) == ("line 3", BadRecord)
