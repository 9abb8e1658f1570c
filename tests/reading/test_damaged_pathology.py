"""What scanning does to a pathology report. Every patient is fictional."""

from ..staging.expectations import expect, rows

LOBE = "Pathology. Left upper lobectomy: adenocarcinoma, 2.5 cm. Margins negative.\n"


@rows(
    {
        "Station 5 node: negative.\nLymph node, 9L, excision:\nPage 2 of 3\nNegative for tumour.": "N0",
        "Station 5 node: negatne for carcinoma.": "N0",
        "Station 5 node: negative tDr tumour.": "N0",
        "All the lymph nodes are tumour- free.": "N0",
        "Station 11 nodes, excision: granuloma (2/6).": "N0",
        "Station 11 nodes, excision: metastasis (2/6).": "N1",
        "Nodes 0/8. See J Fict Pathol 2001, 7:101-109, on carcinoma.": "N0",
        "Coded as G 2, pT 2, pV 0, pN 1.": "stated:T2 stated:N1",
        "Stage: pT1cN1PL0": "stated:T1c stated:N1",
    }
)
def test_damage_invents_no_node_and_hides_no_stage(text, expected):
    expect(expected, LOBE + text)


def test_a_form_that_has_lost_its_line_ends_is_read_field_by_field():
    form = "Pathology. Specimen: LobectomyTumor site: LungTumor size: 4.5 x 3 cmHistologic type: Adenocarcinoma"
    expect("T2b type:adenocarcinoma", form)


@rows(
    {
        "Tumor focality: Separate tumor nodules in same lobe": "T3",
        "Tumor focality: Separate tumor nodules in a different lobe": "T4",
        "Tumor focality: Single focus": "T1c",
    }
)
def test_a_checklist_names_separate_nodules_under_focality(text, expected):
    expect(expected, LOBE + text)


def test_one_word_a_line_survives_blank_lines_and_columns():
    report = "Pathology.\n\nLeft upper lobectomy: a carcinoma of 5.8 cm.\n\nNodes:\n  Level 5    0/2\n  Level 11    1/3"
    expect("T3 N1", report)
    expect("T3 N1", report.replace(" ", "\n"))
