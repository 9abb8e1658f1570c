"""Copies, printed corrections, and documents that do not belong together."""

import pytest

from .writers import obx, oru, pdf, word

FINDINGS = "Right upper lobe mass, {} cm, which abuts the fissure. No enlarged hilar or mediastinal nodes. No effusion."
FIRST, SECOND = FINDINGS.format(2.4), FINDINGS.format(4.2)


def test_a_copy_counts_once_whatever_its_format(read):
    patient = read({"a.docx": word(FIRST), "b.pdf": pdf(FIRST), "c.hl7": oru(obx(FIRST)), "d.txt": SECOND})
    assert [document.name for document in patient.documents] == ["c.hl7", "d.txt"]
    assert {(skipped.reason, skipped.detail) for skipped in patient.skipped} == {
        ("duplicate", "the same text as c.hl7")
    }


def test_the_same_words_on_another_day_are_another_report(read):
    later = oru(obx("No change."), accession="A2").replace("20240301", "20240601")
    assert len(read(oru(obx("No change.")) + later).documents) == 2


PRINTED = {
    "same accession": (f"Accession: S24-101\n{FIRST}", f"CORRECTED REPORT\nAccession: S24-101\n{SECOND}", ["b"]),
    "same wording": (FIRST, f"*** Amended pathology report ***\n{SECOND}", ["b"]),
    "preliminary": (f"PRELIMINARY REPORT\nCase no. S24-101\n{FIRST}", f"Case no. S24-101\n{SECOND}", ["b"]),
    "Chinese": (
        "病理号：24101\n右肺上叶腺癌，最大径2.4cm。",
        "更正报告\n病理号：24101\n右肺上叶腺癌，最大径4.2cm。",
        ["b"],
    ),
    "another accession": (f"Accession: S24-101\n{FIRST}", f"CORRECTED REPORT\nAccession: S24-2\n{SECOND}", ["a", "b"]),
    "another day": (f"2023-01-05\n{FIRST}", f"CORRECTED REPORT 2024-03-01\n{SECOND}", ["a", "b"]),
    "an addendum": (f"Accession: S24-101\n{FIRST}", f"ADDENDUM\nAccession: S24-101\n{SECOND}", ["a", "b"]),
    "a letter that mentions one": (FIRST, f"I have seen the corrected report. {SECOND}", ["a", "b"]),
}


@pytest.mark.parametrize(("old", "new", "kept"), PRINTED.values(), ids=PRINTED)
def test_a_printed_correction_supersedes_only_what_it_reissues(read, old, new, kept):
    patient = read({"a": old, "b": new})
    assert ([document.name for document in patient.documents], patient.warnings) == (kept, ())


def test_a_short_correction_leaves_the_report_standing(read):
    patient = read({"a": f"Accession: S24-101\n{FIRST}", "b": "CORRECTED REPORT\nAccession: S24-101\nSize is 4.2 cm."})
    assert (len(patient.documents), patient.warnings) == (2, ("b may correct a, and both were read.",))


def test_a_correction_that_fits_two_reports_replaces_neither(read):
    patient = read({"a": FIRST, "b": FIRST.replace("2.4", "2.6"), "c": f"CORRECTED REPORT\n{SECOND}"})
    assert (len(patient.documents), patient.warnings) == (3, ("c may correct a, and both were read.",))


ADA = "Patient: Ada Fictional   MRN: 004711   DOB: 1958-02-03   Sex: F\n"
SAME = [
    "Patient name: FICTIONAL, ADA M.  Date of birth: 03/02/1958",
    "Name: Mrs A. Fictional\nDOB: Feb 3, 1958\nMRN# 4711",
    "Patient: Ada Fictiona1 DOB: 3-Feb-58",
    "**Patient:** Ada Married\n**MRN:** 4711\n**DOB:** 2/3/1958",
    "Patient: Ada Fictional | Hospital number: 99 | DOB: 19580203",
    "Physician name: Ben Invented\nPatient: tolerated the biopsy well",
    "Patient: [REDACTED]  MRN: XXXX  Sex: M/F",
]
OTHER = {
    "Patient: Ben Fictional": "names",
    "MRN: 4712": "record numbers",
    "Patient: Ada Fictional  MRN: 4711  DOB: 1985-02-03": "birth dates",
    "性别：男": "sexes",
}


@pytest.mark.parametrize("header", SAME)
def test_one_patient_written_another_way_raises_no_alert(read, header):
    assert read({"a": ADA + FIRST, "b": f"{header}\n{SECOND}"}).warnings == ()


@pytest.mark.parametrize(("header", "kind"), OTHER.items())
def test_another_patient_raises_an_alert_that_names_only_files(read, header, kind):
    patient = read({"a": ADA + FIRST, "b": f"{header}\n{SECOND}"})
    assert patient.warnings == (f"a and b may be of different patients: the {kind} differ.",)
    assert len(patient.documents) == 2


def test_two_patients_in_one_file(read):
    [warning] = read("姓名：张三 性别：男\n右肺肿块。\n姓名：李四 性别：男\n左肺肿块。").warnings
    assert warning == "report may hold more than one patient: the names differ."
