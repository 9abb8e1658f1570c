"""Wording that could make a stage look earlier, or surer, than the report allows. Every patient is fictional."""

from ..staging.expectations import expect, rows

MASS = "CT chest. 2.5 cm right upper lobe mass. "


@rows(
    {
        "Multiple liver metastases and biopsy is recommended.": "M1c",
        "Enlarged subcarinal nodes and PET is recommended.": "N2",
        "Enlarged subcarinal nodes and the effusion has resolved.": "N2",
        "Enlarged subcarinal nodes and the effusion have resolved.": "N0",
        "Liver metastases of unknown number.": "!M0",
        "No pleural effusion and the mass invades the chest wall.": "T3",
        "No effusion, mass invading the chest wall.": "T3",
        "No pleural effusion, liver metastases.": "review",
        "No pneumothorax, subcarinal lymphadenopathy.": "review",
        "No pneumothorax, subcarinal lymphadenopathy or effusion.": "N0 !review",
        "Enlarged right hilar and subcarinal nodes. Other stations are not enlarged.": "N2",
        "Avid subcarinal node. No avid nodes on the left side.": "N2",
    }
)
def test_a_cue_stays_in_its_own_clause(text, expected):
    expect(expected, MASS + text)


@rows(
    {
        "6 cm right upper lobe mass. Superficial spreading lesion of the skin.": "T3",
        "2.8 cm ground glass nodule in the right upper lobe with a solid component.": "!Tis review",
        "2.8 cm ground glass nodule in the right upper lobe, now mostly solid.": "!Tis review",
        "2.8 cm ground glass nodule in the right upper lobe with no solid component.": "Tis",
        "Right upper lobe mass, 5.5 cm, with a solid component of 4 mm in its cavity.": "T3",
        "Part-solid right upper lobe mass, 3.5 cm, with a solid component of 14 mm.": "T1b",
        "Left upper lobe mass measuring (AP 3.4 x TD 2.8 x CC 5.9) cm.": "T3",
    }
)
def test_an_early_tumour_needs_its_own_evidence(text, expected):
    expect(expected, f"CT chest. {text} No lymphadenopathy.")


@rows(
    {
        "Station 7: metastatic carcinoma in 2/5 nodes, with isolated tumor cells in a third.": "N2",
        "Station 7: isolated tumor cells in 1/5 nodes.": "N0",
        "Nodes, involved/examined:\n 4R ..... 0/4\n 7 ...... 2/5\n 11R .... 1/2": "N2",
        "The tumour grows per continuitatem into two hilar lymph nodes.": "N1",
    }
)
def test_a_positive_node_is_not_lost(text, expected):
    expect(expected, "Pathology. Right upper lobectomy: adenocarcinoma, 2.5 cm. Margins negative.\n" + text)


@rows(
    {
        "Subcarinal node measuring more than 2 cm.": "N2",
        "Subcarinal node measuring no more than 2 cm.": "!N2",
        "Small right hilar node, 8 mm, and a large subcarinal node.": "N2",
        "Enlarged nodes in the homolateral hilum and subcarinally.": "N2",
        "History of melanoma, with new liver metastases.": "review",
        "Her mother reports that the MRI showed multiple brain metastases.": "M1c",
        "Her mother died with multiple brain metastases.": "M0",
        "Metastasis in the left 4th rib. Metastasis in the left 8th rib.": "M1c",
        "Metastasis in the left 4th rib. Impression: left rib metastasis.": "M1b",
        "A metastasis in liver segment 4. Another metastasis in liver segment 7.": "M1c",
        "Separate tumour nodule in the right upper lobe, 2.5 cm.": "T3",
        "Distant dissemination not proven.": "M0",
        "They drained 600 mL of fluid from the pericardium, and this contained adenocarcinoma cells.": "M1a",
    }
)
def test_spread_is_counted_or_questioned(text, expected):
    expect(expected, MASS + text)


@rows(
    {
        "If the nodes are positive this would be cT1c N2 M0.": "!N2",
        "This is not cT4 N2 M0.": "T1c !N2",
        "Not stage IV.": "M0",
    }
)
def test_a_supposed_or_denied_stage_is_not_a_stated_one(text, expected):
    expect(expected, MASS + text)


@rows(
    {
        "Avid 4R and subcarinal LNs, reaching 18 mm.": "N2",
        "The mass is contiguous with bulky right hilar lymphadenopathy.": "N1",
        "Neck: nodes without uptake. Chest: hypermetabolic node at 4R.": "N2",
        "An avid 19 mm left adrenal metastasis, new from a CT three years ago.": "M1b",
        "No ptx.": "!stated:TX",
        "头颅磁共振和骨扫描都没有发现转移。": "M0",
        "肝内多发结节；右肾上腺肿物3cm，均考虑转移。": "M1c",
        "肝内多发结节；右肾上腺肿物3cm，考虑转移。": "M1b",
        "纵隔多站受累。": "T1c N2",
        "乙肝表面抗原阳性。": "M0",
    }
)
def test_each_word_goes_to_the_thing_that_it_is_about(text, expected):
    expect(expected, MASS + text)


def test_a_ticked_structure_is_invaded_although_its_margin_is_clear():
    report = (
        "Pathology. Left lower lobectomy. Squamous cell carcinoma, 3.8 cm.\n"
        "Chest wall ...... yes\nMargins: bronchial and chest wall all clear"
    )
    expect("pT3", report)


def test_a_negative_sample_of_this_node_clears_it():
    expect("N0", MASS + "Avid subcarinal node, 14 mm. EBUS of this node: granulomas, negative for malignancy.")


def test_an_examination_does_not_clear_nodes_in_the_chest():
    clinic = "[2025-04-20] Dear Doctor, she was seen in clinic. ECOG 0. Peripheral nodes not palpable."
    expect("N2", f"[2025-03-01] {MASS}Enlarged subcarinal node.", clinic)


def test_a_retold_size_is_no_local_recurrence():
    resection = "[2022-03-01] Pathology. Left lower lobectomy: adenocarcinoma, 52 mm. Margins clear. Nodes 0/9."
    relapse = "[2024-02-01] CT chest and abdomen. Recurrence: new liver metastases. No lung lesion."
    letter = "[2024-02-09] Dear Doctor, she has relapsed. Adenocarcinoma of the left lower lobe, 52 mm, lobectomy 2022."
    expect("pT3 current !now:T3", resection, relapse, letter)


@rows(
    {
        "The left upper lobe mass has grown to 6.1 cm, from 2 cm.": "T3",
        "The left upper lobe tumour has grown within the fibrosis and measures 3.5 cm.": "T2a",
        "A 24 mm mass in left S3. Avid nodes on both sides of the trachea.": "T1c N3",
        "A 24 mm left upper lobe mass. Coronary calcium in the LAD and RCA.": "N0",
        "A 24 mm left upper lobe mass. Marked calcium, LAD and RCA.": "N0",
        "左肺上叶肿块2.4cm。肌无力，考虑副肿瘤性。": "T1c",
    }
)
def test_a_size_or_a_word_is_not_taken_for_its_neighbours(text, expected):
    expect(expected, "CT chest. " + text)


@rows(
    {
        "There is distant metastasis.": "M1 could:IVA could:IVB review",
        "She has multiple metastatic lung adenocarcinoma.": "M1",
        "Liver metastases. Treatment is based on EGFR status without small cell transformation.": "M1c",
    }
)
def test_spread_is_as_fine_as_the_words_for_it(text, expected):
    expect(expected, MASS + text)


def test_metastases_that_have_gone_from_view_are_flagged():
    first = f"[2024-01-10] {MASS}Two liver metastases."
    later = "[2024-09-10] CT chest and abdomen after chemotherapy. Right upper lobe mass, 1.2 cm. No liver metastases."
    expect("M1c now:M0 now:flag:choice", first, later)


@rows(
    {
        "Subcarinal node, now 2.0 cm in short axis. Other stations are not enlarged.": "N2",
        "Avid 4R node. Biopsy: nodes from stations 4R, 4L and 7 show granulomas.": "N0",
    }
)
def test_a_verdict_covers_its_own_stations_and_no_others(text, expected):
    expect(expected, MASS + text)
