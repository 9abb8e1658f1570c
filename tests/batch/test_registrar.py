import openpyxl
import pytest

CT = "CT chest and abdomen: a 5.5 cm left lower lobe carcinoma. No lymphadenopathy. No distant metastases."
AFTER_CHEMOTHERAPY = (
    "CLINICAL HISTORY: Status post neoadjuvant chemotherapy.\nFINAL DIAGNOSIS:\n"
    "Lung, left lower lobe, lobectomy: residual squamous cell carcinoma, 1.5 cm. Hilar lymph nodes negative (0/4).\n"
    "Pathologic stage: ypT1b ypN0"
)


def stage_cells(row):
    return {title.removeprefix("AJCC TNM "): cell for title, cell in row.items() if title.startswith("AJCC") and cell}


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_resection_as_a_registrar_files_it(batch, table, report, name):
    text = report(3.4).replace("invasive", "moderately differentiated")
    (row,), _ = batch(table([["mrn", "edition", "text"], ["007", 8, text]]), name)
    expected = {
        "Patient ID Number": "007",
        "Source rows": "2",
        "Outcome": "staged",
        "Stage": "pT2a pN0 cM0, IB",
        "Needs review": "no",
        "Primary Site": "C341",
        "Laterality": "1",
        "Histologic Type ICD-O-3": "8140",
        "Grade": "G2",
        "Tumor Size Summary": "34",
        "Regional Nodes Positive": "0",
        "Regional Nodes Examined": "5",
        "TNM Edition Number": "08",
        "Edition assumed": "no",
        "M status": "presumed",
    }
    assert {title: row[title] for title in expected} == expected
    assert stage_cells(row) == {"Path T": "pT2a", "Path N": "pN0", "Path M": "cM0", "Path Stage Group": "IB"}
    assert "3.4 cm" in row["T evidence"]


def test_clinical_and_post_therapy_stages_have_columns_of_their_own(batch, jsonl):
    (clinical, treated), _ = batch(jsonl({"a": CT, "b": AFTER_CHEMOTHERAPY}), "out.csv")
    assert stage_cells(clinical) == {"Clin T": "cT3", "Clin N": "cN0", "Clin M": "cM0", "Clin Stage Group": "IIB"}
    assert (clinical["Edition assumed"], clinical["Primary Site"], clinical["Laterality"]) == ("yes", "C343", "2")
    assert stage_cells(treated)["Post Therapy Path (yp) T"] == "ypT1b"
    assert all(title.startswith("Post Therapy Path") for title in stage_cells(treated))


def test_two_cancers_years_apart_each_have_a_row(batch, table, report):
    earlier = report(1.5).replace("invasive", "well differentiated")
    later = report(5.5, "left lower").replace("adenocarcinoma", "squamous cell carcinoma")
    rows = [["p", "2012-05-01", earlier], ["q", "2020-01-01", CT], ["p", "2021-05-01", later]]
    *both, _ = batch(table([["id", "date", "text"], *rows]), "out.csv", edition=8)[0]
    assert [(row["Patient ID Number"], row["Tumour"], row["Needs review"]) for row in both] == [
        ("p", "1", "yes"),
        ("p", "2", "yes"),
    ]
    found = {(row["Source rows"], row["AJCC TNM Path T"], row["Histologic Type ICD-O-3"]) for row in both}
    assert found == {("2", "pT1b", "8140"), ("4", "pT3", "8070")}
    assert {row["Source rows"]: row["Grade"] for row in both} == {"2": "G1", "4": ""}


def test_records_with_no_stage_have_a_row_that_says_why(batch, jsonl):
    texts = {
        "clear": "Chest CT: the lungs are clear.",
        "nodule": "Chest CT: a 12 mm nodule in the right upper lobe.",
        "colon": "FINAL DIAGNOSIS:\nSigmoid colon, resection: invasive adenocarcinoma of the colon, 4 cm.",
    }
    rows, summary = batch(jsonl(texts, "{"), "out.csv")
    assert [(row["Outcome"], row["Needs review"], row["Source rows"]) for row in rows] == [
        ("no_cancer_found", "no", "1"),
        ("no_cancer_found", "yes", "2"),
        ("another_site", "no", "3"),
        ("failed", "yes", "4"),
    ]
    assert all(row["Notes"] and not stage_cells(row) for row in rows)
    assert summary.review_reasons == {"unstaged_lesion": 1}


def test_no_cell_becomes_a_formula(batch, jsonl, report, tmp_path):
    ids = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", "#N/A", "a\x0cb", "x" * 40_000]
    cohort = jsonl(dict.fromkeys(ids, report(2)))
    in_csv = [row["Patient ID Number"] for row in batch(cohort, "out.csv")[0]]
    assert in_csv[:9] == [f"'{id}" for id in ids[:7]] + ids[7:9]
    in_xlsx = [row["Patient ID Number"] for row in batch(cohort, "out.xlsx")[0]]
    assert in_xlsx[:8] == ids[:8]
    assert in_csv[-1] == in_xlsx[-1] == "x" * 32_761 + " [cut]"
    cells = (cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row)
    assert {cell.data_type for cell in cells} == {"s", "n"}


def test_a_resected_tumour_keeps_the_clinical_stage_of_its_scan(batch, table, report):
    rows = [["p", "2021-03-01", CT], ["p", "2021-04-01", report(3.4, "left lower")]]
    (row,), _ = batch(table([["id", "date", "text"], *rows]), "out.csv")
    cells = stage_cells(row)
    assert [cells[f"{block} {item}"] for block in ("Clin", "Path") for item in ("T", "Stage Group")] == [
        *("cT3", "IIB"),
        *("pT2a", "IB"),
    ]
    assert "5.5 cm" in row["Clinical stage evidence"]
    assert "5.5 cm" not in row["T evidence"]


CELLS = {
    "RTF": r"{\rtf1 Lung, left lower lobe, lobectomy: adenocarcinoma, 3.4\~cm.\par {\v Invades the chest wall.}}",
    "HTML": "<p>Lung, left lower lobe, lobectomy: adenocarcinoma, 3.4&nbsp;cm.</p><p hidden>Invades the ribs.</p>",
    "escaped line breaks": r"Lung, left lower lobe, lobectomy: adenocarcinoma, 3.4 cm.\nNo chest wall invasion.",
    "a placeholder, not a tag": "<NAME> Lung, left lower lobe, lobectomy: adenocarcinoma, 3.4 cm.",
}


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_a_cell_is_read_as_its_file_would_be(batch, table, cell):
    (row,), _ = batch(table([["id", "date", "text"], ['="007"', "2020-01-01", cell]]), "out.csv")
    assert (row["Patient ID Number"], row["AJCC TNM Path T"], row["TNM Edition Number"]) == ("007", "pT2a", "08")


def test_a_corrected_row_supersedes_the_one_with_its_accession(batch, table, report):
    rows = [["p", "S1", "2020-01-01", report(5.4)], ["p", "S1", "2020-01-05", f"CORRECTED REPORT\n{report(3.4)}"]]
    (row,), _ = batch(table([["id", "accession", "date", "text"], *rows]), "out.csv")
    assert (row["AJCC TNM Path T"], row["Needs review"]) == ("pT2a", "no")
    assert "S1: superseded" in row["Notes"]


@pytest.mark.parametrize(("second", "flagged"), [("Ann Vale", "no"), ("Bob Oak", "yes")])
def test_two_people_under_one_id_are_flagged(batch, table, jsonl, report, second, flagged):
    texts = [f"Patient: Ann Vale\n{CT}", f"Patient: {second}\n{report(5.5, 'left lower')}"]
    record = {"id": "p", "documents": [{"name": "report", "text": text} for text in texts]}
    for cohort in (table([["id", "text"], *(["p", text] for text in texts)]), jsonl(record)):
        (row,), _ = batch(cohort, "out.csv")
        assert (row["Needs review"], "different patients" in row["Notes"]) == (flagged, flagged == "yes")
