import csv

import pytest

import tumorboard
from tumorboard import BadUsage, Document

from .expectations import expect, rows

EDITIONS = (6, 7, 8, 9)


def expect_by_edition(expected, text):
    for edition, category in zip(EDITIONS, expected.split(), strict=True):
        expect(category, text, edition=edition)


@rows(
    {
        "10": "T1 T1a T1a T1a",
        "11": "T1 T1a T1b T1b",
        "20": "T1 T1a T1b T1b",
        "21": "T1 T1b T1c T1c",
        "30": "T1 T1b T1c T1c",
        "31": "T2 T2a T2a T2a",
        "40": "T2 T2a T2a T2a",
        "41": "T2 T2a T2b T2b",
        "50": "T2 T2a T2b T2b",
        "51": "T2 T2b T3 T3",
        "70": "T2 T2b T3 T3",
        "71": "T2 T3 T4 T4",
    }
)
def test_both_sides_of_each_size_limit(text, expected):
    expect_by_edition(expected, f"CT chest. Right upper lobe carcinoma, {text} mm.")


@rows(
    {
        "It invades the visceral pleura.": "T2 T2a T2a T2a",
        "It invades the parietal pleura.": "T3 T3 T3 T3",
        "It invades the diaphragm.": "T3 T3 T4 T4",
        "It invades the phrenic nerve.": "T3 T3 T3 T3",
        "It invades the recurrent laryngeal nerve.": "T4 T4 T4 T4",
        "It invades the trachea.": "T4 T4 T4 T4",
        "It invades the right main bronchus, 1 cm from the carina.": "T3 T3 T2a T2a",
        "It invades the right main bronchus, 3 cm from the carina.": "T2 T2a T2a T2a",
        "It causes obstructive collapse of the entire right lower lobe.": "T2 T2a T2a T2a",
        "It is a superficial spreading tumour confined to the wall of the main bronchus.": "T1 T1a T1a T1a",
        "Its solid part is 9 mm.": "T1 T1b T1a T1a",
        "A satellite tumour nodule lies in the same lobe.": "T4 T3 T3 T3",
        "A metastatic nodule lies in the right upper lobe.": "M1 T4 T4 T4",
        "A metastatic nodule lies in the left upper lobe.": "M1 M1a M1a M1a",
        "Malignant right pleural effusion.": "T4 M1a M1a M1a",
        "A single brain metastasis.": "M1 M1b M1b M1b",
        "Three brain metastases.": "M1 M1b M1c M1c1",
        "Brain and liver metastases.": "M1 M1b M1c M1c2",
    }
)
def test_one_finding_under_each_edition(text, expected):
    expect_by_edition(expected, f"CT chest. Right lower lobe carcinoma, 24 mm. {text}")


@rows(
    {
        "T1a N1 M0": "IIA IIB IIA",
        "T2a N1 M0": "IIA IIB IIB",
        "T2b N0 M0": "IIA IIA IIA",
        "T3 N3 M0": "IIIB IIIC IIIC",
        "T4 N2 M0": "IIIB IIIB IIIB",
        "T3 N2 M0": "IIIA IIIB group?",
        "T1 N0 M0": "IA group? group?",
        "TX NX M1b": "IV IVA IVA",
        "T2a NX M0": "group? group? group?",
        "Tis N0 M0": "0 0 0",
        "Tis N1 M0": "review review review",
    }
)
def test_a_group_is_known_when_every_meaning_agrees(text, expected):
    for edition, group in zip((7, 8, 9), expected.split(), strict=True):
        expect(group, f"Lung cancer, {text}.", edition=edition)


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_row_of_the_shared_stage_table(shared, edition):
    with (shared / "stage_tables" / f"lung_{edition}.csv").open() as file:
        table = {f"{row['t']} {row['n']} {row['m']}": row["group"] for row in csv.DictReader(file)}
    ours = {
        tnm: tumorboard.stage(Document("note.txt", f"Lung cancer, {tnm}."), edition=edition).group.value
        for tnm in table
    }
    assert table
    assert ours == table


@pytest.mark.parametrize(("options", "named"), [({"edition": 5}, "edition 5"), ({"site": "elbow"}, "elbow")])
def test_an_unknown_edition_or_site_is_named(options, named):
    with pytest.raises(BadUsage, match=named):
        tumorboard.stage(Document("note.txt", "Lung cancer, T1a N0 M0."), **options)
