import datetime

import hl7 as second_parser
import pytest

from .writers import b64, message, obx, oru, pdf, segment

HEADER = "Patient: Ada Fictional\nMRN: 4711\nDOB: 1958-02-03\nSex: F\nReport: CT chest\nDate: 2024-03-01\n\n"
REPORT = oru(obx("Mass."), obx(""), obx("No nodes."))
PDF = b64(pdf("Right upper lobe mass."))


def attached(data, encoding="Base64"):
    return obx(f"^application^pdf^{encoding}^{data}", "ED")


FRAMED = {
    "CR": REPORT,
    "LF": REPORT.replace("\r", "\n"),
    "CRLF and a mark": "\ufeff" + REPORT.replace("\r", "\r\n"),
    "no last ending": REPORT.rstrip(),
    "MLLP": f"\x0b{REPORT}\x1c\r",
    "batch": f"FHS|^~\\&\rBHS|^~\\&\r{REPORT}BTS|1\rFTS|1\r",
    "other delimiters": REPORT.replace("|", "#").replace("^", "$"),
    "UTF-16": REPORT.encode("utf-16"),
}


@pytest.mark.parametrize("content", FRAMED.values(), ids=FRAMED)
def test_framing_changes_nothing(read, content):
    [document] = read(content).documents
    assert document.text == HEADER + "Mass.\n\nNo nodes."
    assert (document.date, document.kind) == (datetime.date(2024, 3, 1), "CT chest")


VALUES = {
    "repeats and breaks": ([obx(r"One~Two\.br\Three", "FT")], "One\nTwo\nThree"),
    "bare delimiters": ([obx("H&E, 10^9")], "H&E, 10^9"),
    "escapes": ([obx(r"\H\a\N\ \F\ \E\T\E\ \XC397\ ")], "a | \\T\\ ×"),
    "unknown escape and lone backslash": ([obx(r"\Z1\ and\or")], r"\Z1\ and\or"),
    "raw line break": ([obx("No\ninvasion")], "No\ninvasion"),
    "number": ([obx("3.4", "NM", "1^Tumor Size", unit="cm")], "Tumor Size: 3.4 cm"),
    "comparator": ([obx("<^1", "SN", "1^PD-L1", unit="%")], "PD-L1: <1 %"),
    "code": ([obx("4^Not identified^L", "CWE", "1^Pleural invasion")], "Pleural invasion: Not identified"),
    "section, once": ([obx("A", label="22636-5^Hx"), obx("B", label="22636-5^Hx")], "CLINICAL HISTORY:\nA\nB"),
    "retracted": ([obx("Mass."), obx("Metastases.", status="W")], "Mass."),
    "comment": ([obx("Mass."), "NTE|1||Phoned."], "Mass.\nPhoned."),
    "RTF": ([obx(r"{\E\rtf1 Mass.\E\par}", "FT")], "Mass."),
    "PDF": ([attached(PDF)], "Right upper lobe mass."),
    "PDF in pieces": ([attached(PDF[:401]), attached(PDF[401:])], "Right upper lobe mass."),
    "hex": ([attached(b"Mass.".hex(), "Hex")], "Mass."),
    "text and its PDF": ([obx("Right upper lobe mass."), attached(PDF)], "Right upper lobe mass."),
    "text that adds to its PDF": ([obx("Benign"), attached(PDF)], "Benign\n\nRight upper lobe mass."),
}


@pytest.mark.parametrize(("segments", "body"), VALUES.values(), ids=VALUES)
def test_values(text_of, segments, body):
    assert text_of(oru(*segments)).strip() == HEADER + body


def test_what_another_library_escapes_comes_back(text_of):
    text = "a|b ^ c~d & e\\f"
    assert text_of(oru(obx(second_parser.parse(REPORT).escape(text)))) == HEADER + text


def test_a_chinese_character_may_hold_a_delimiter_byte(text_of):
    text = "右肺" + b"\x81|".decode("gb18030") + "肿块"
    content = oru(obx(text), charset="GB 18030-2000", patient="4711||张^三").encode("gb18030")
    assert text_of(content).startswith("Patient: 张三\n")
    assert text_of(content).endswith(text)


def test_a_social_security_number_is_not_the_record_number(text_of):
    assert text_of(oru(obx("Mass."), patient="123456789^^^^SS~0042^^^^MR")).startswith("MRN: 0042\n")


def test_an_attachment_keeps_its_pages(read):
    [document] = read(oru(attached(b64(pdf("First.", "Second."))))).documents
    start = document.text.index("Second.")
    assert (document.quote(0, 7).page, document.quote(start, start + 7).page) == (None, 2)


@pytest.mark.parametrize(
    ("part", "cause"),
    [(attached(""), "data is missing"), (attached("*"), "damaged"), (obx("report.pdf", "RP"), "only a link")],
)
def test_an_unread_attachment_is_named(read, part, cause):
    [skipped] = read(oru(obx("Mass."), part)).skipped
    assert (skipped.name, skipped.reason) == ("report, attachment", "unreadable")
    assert cause in skipped.detail


def mdm(text, event, own, parent="", sent="20240305"):
    return message(segment("TXA", f1="1", f12=own, f13=parent, f17="AU"), obx(text), event=f"MDM^{event}", sent=sent)


OLD, NEW = obx("old"), obx("new")
VERSIONS = {
    "corrected": ([oru(OLD), oru(NEW, status="C")], ["new"]),
    "corrected by its OBX": ([oru(OLD), oru(obx("new", status="C"))], ["new"]),
    "final over a later preliminary": ([oru(OLD, status="P", sent="20240309"), oru(NEW)], ["new"]),
    "later final": ([oru(OLD), oru(NEW, sent="20240306")], ["new"]),
    "another accession": ([oru(OLD), oru(NEW, status="C", accession="A2")], ["new", "old"]),
    "another test": ([oru(OLD), oru(NEW, status="C", test="PET")], ["new", "old"]),
    "another patient": ([oru(OLD), oru(NEW, status="C", patient="99")], ["new", "old"]),
    "no accession": ([oru(OLD, accession=""), oru(NEW, status="C", accession="")], ["new", "old"]),
    "cancelled": ([oru(OLD), oru(status="X"), oru(NEW, accession="A2")], ["new"]),
    "issued again after a cancellation": ([oru(OLD), oru(status="X"), oru(NEW, sent="20240307")], ["new"]),
    "made final without its value": ([oru(OLD, status="P"), oru(obx("", status="U"), NEW)], ["new", "old"]),
    "replacement": ([mdm("old", "T02", "D1"), mdm("new", "T10", "D2", "D1")], ["new"]),
    "edit": ([mdm("old", "T02", "D1"), mdm("new", "T08", "D1")], ["new"]),
    "addendum": ([mdm("old", "T02", "D1"), mdm("new", "T06", "D2", "D1")], ["new", "old"]),
    "cancelled document": ([mdm("old", "T02", "D1"), mdm("", "T11", "D1"), mdm("new", "T02", "D2")], ["new"]),
}


@pytest.mark.parametrize(("messages", "kept"), VERSIONS.values(), ids=VERSIONS)
def test_versions_in_one_file_or_in_many_in_any_order(read, messages, kept):
    for files in ("".join(messages), {f"{n}.hl7": content for n, content in enumerate(reversed(messages))}):
        patient = read(files)
        assert sorted(document.text.split()[-1] for document in patient.documents) == kept
        assert [skipped.reason for skipped in patient.skipped] == ["superseded"] * (len(messages) - len(kept))


def test_a_preliminary_report_is_flagged_until_the_final_comes(read):
    assert read(oru(OLD, status="P")).warnings == ("report is a preliminary report.",)
    assert read(oru(OLD, status="P") + oru(NEW)).warnings == ()


def test_a_correction_that_may_be_only_a_part_is_flagged(read):
    assert "much shorter" in read(oru(obx("A long report. " * 9)) + oru(NEW, status="C")).warnings[0]
