import datetime
import math

import pytest

import tumorboard
from tumorboard import Claim, Document, Quote, Status
from tumorboard.evidence import Correction, Finding, Kind, Measurement, UnverifiedEvidence, verify

CT = Document("ct.txt", "Right upper lobe carcinoma, 2.4 cm.")
NOON = datetime.datetime(2025, 1, 6, 12)
LINE = ((0, 0), (3, 4))

# Sound evidence, and the same with one thing wrong.
PAIRS = {
    "other words": (Quote("ct.txt", 0, 5, "Right"), Quote("ct.txt", 0, 5, "right")),
    "shifted": (Quote("ct.txt", 6, 11, "upper"), Quote("ct.txt", 7, 12, "upper")),
    "another document": (Quote("ct.txt", 0, 5, "Right"), Quote("pet.txt", 0, 5, "Right")),
    "empty": (Quote("ct.txt", 0, 1, "R"), Quote("ct.txt", 0, 0, "")),
    "past the end": (Quote("ct.txt", 32, 35, "cm."), Quote("ct.txt", 32, 36, "cm.")),
    "counted from the end": (Quote("ct.txt", 32, 34, "cm"), Quote("ct.txt", -3, -1, "cm")),
    "another image": (Measurement("pa", "width", 5, "mm", LINE), Measurement("ap", "width", 5, "mm", LINE)),
    "no points": (Measurement("pa", "width", 5, "mm", LINE), Measurement("pa", "width", 5, "mm", ())),
    "no number": (Measurement("pa", "width", 5, "mm", LINE), Measurement("pa", "width", math.nan, "mm", LINE)),
    "no author": (Correction("chair", NOON, "remeasured"), Correction(" ", NOON, "remeasured")),
    "no reason": (Correction("chair", NOON, "remeasured"), Correction("chair", NOON, "")),
}


@pytest.mark.parametrize(("sound", "unsound"), PAIRS.values(), ids=PAIRS)
def test_only_evidence_that_its_source_bears_out_verifies(sound, unsound):
    verify([sound], [CT], images=["pa"])
    with pytest.raises(UnverifiedEvidence) as refusal:
        verify([sound, unsound], [CT], images=["pa"])
    assert "upper" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("🫁 İİ ﬃ ß. Right upper lobe carcinoma, 2.4 cm.", "2.4 cm"),
        ("\ufeffCafe\u0301 note.\r\n\r\n  Right upper\r\nlobe carci\u00adnoma,\t2.4\u00a0cm.", "2.4\u00a0cm"),
        ("Right\nupper\nlobe\ncarcinoma,\n2.4\ncm.", "2.4\ncm"),
        ("Right upper lobe adeno-\ncarcinoma, 2. 4 em.", "2. 4 em"),
        ("𠮷㈠右肺上叶腺癌，最大径２．４ｃｍ。", "２．４ｃｍ"),
        ("右肺上叶腺癌，最大径2.4㎝。", "2.4㎝"),
    ],
)
def test_a_quote_points_into_the_text_as_it_was_given(text, size):
    t = tumorboard.stage(Document("ct.txt", text), site="lung", edition=8).t
    assert t.value == "T1c"
    assert any(size in item.quote for item in t.evidence)
    assert all(text[item.start : item.end] == item.quote for item in t.evidence)


def test_documents_of_one_name_are_told_apart():
    result = tumorboard.stage(CT, Document("ct.txt", "PET/CT. Enlarged subcarinal node."))
    assert {item.document for item in result.n.evidence} == {"ct.txt (2)"}


@pytest.mark.parametrize(("start", "page"), [(0, 1), (16, 1), (17, 2)])
def test_a_quote_knows_its_page(start, page):
    assert Document("ct.pdf", CT.text, page_starts=(0, 17)).quote(start, start + 3).page == page


def test_nothing_is_shown_or_found_without_evidence():
    with pytest.raises(ValueError, match="no evidence"):
        Claim("T1c", Status.SHOWN, "2.4 cm")
    with pytest.raises(ValueError, match="no evidence"):
        Finding(Kind.SIZE, ())


def test_a_findings_id_is_unmoved_by_other_documents():
    alone = {finding.id for finding in tumorboard.stage(CT).findings}
    together = {finding.id for finding in tumorboard.stage(Document("mri.txt", "MRI brain: normal."), CT).findings}
    assert alone
    assert alone <= together
