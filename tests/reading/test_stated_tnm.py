import pytest

import tumorboard
from tumorboard import Document

from ..staging.expectations import expect, rows


@rows(
    {
        "pT2aN1M0": "pT2a pN1 M0 IIB",
        "T2a, N1, M0": "T2a N1 M0",
        "T2a/N1/M0": "T2a N1 M0",
        "pT 2a pN 1": "T2a N1",
        "PT2A PN1": "T2a N1",
        "pT2a cN2 cM0": "pT2a cN2 cM0",
        "cT2a cN1 pM1b": "cT2a cN1 pM1b",
        "ypT2a ypN2": "ypT2a ypN2",
        "ycT2a N0 M0": "ycT2a",
        "rT2a N0 M0": "rT2a",
        "pT1c(2) pN1(mi)": "T1c N1",
        "pT1mi pN0(sn)": "T1mi N0",
        "pT2a pN0 (0/14) L0 V1 Pn0 R0 G2": "T2a N0",
        "pTis N0": "Tis N0",
        "pT2aNOMx": "T2a N0",
        "pTla pNl": "T1a N1",
        "pTIc NO MO": "T1c N0 M0",
        "\nPrimary tumor (pT): pT3\nRegional lymph nodes (pN): pN1": "T3 N1",
        "ｃＴ２ｂＮ２Ｍ０": "T2b N2 M0",
        "临床分期cT4N3M1c，IVB期": "T4 N3 M1c IVB",
        "pT2a NX": "T2a NX review",
        "stage IV": "M1",
    }
)
def test_a_stated_stage_in_any_spelling(text, expected):
    expect(expected, f"Adenocarcinoma of the right upper lobe, {text}.")


@pytest.mark.parametrize(
    "text",
    [
        "PT and INR are normal",
        "PT 12.1, PTT 30",
        "Old T4 and T3 wedge fractures",
        "Degenerative change at T3-T4",
        "The cyst is bright on T2-weighted images",
        "The cyst is T2 hyperintense",
        "The T1 nerve root is normal",
        "The left M1 segment is patent",
        "Free T4 and T3 are normal",
        "Sections are in blocks T1 and T2",
        "Codes: T-28000 M-80703",
        "TTF-1 is positive",
        "She has T2DM",
        "RT 3D planning is booked",
        "Stage 4 chronic kidney disease",
        "Stage IV pressure ulcer",
        "胸4椎体陈旧性骨折，T2WI呈高信号",
    ],
)
def test_a_lookalike_is_no_stated_stage(text):
    result = tumorboard.stage(Document("note.txt", f"Right upper lobe adenocarcinoma, 2.4 cm. {text}."), edition=8)
    assert (result.t.value, result.stage.stated) == ("T1c", ())


@rows(
    {
        "History of laryngeal cancer, T4 N2 M0, in 2009.": "T1c !N2",
        "Her sister had lung cancer, T4 N2 M1.": "T1c N0 M0",
        "既往乳腺癌病史（pT3N2M0）。": "T1c N0",
    }
)
def test_another_cancers_stage_is_not_this_ones(text, expected):
    expect(expected, f"{text}\nCT chest: 2.4 cm right upper lobe carcinoma. No adenopathy.")
