import pytest

# For each text: the treatments given as (name, line, outcome), and the line now to be chosen or under way.
GIVEN = {
    "She is on osimertinib.": ([("osimertinib", 1, "ongoing")], 1),
    "Tagrisso 80 mg daily since March, no progression.": ([("osimertinib", 1, None)], 1),
    "No progression on alectinib.": ([("alectinib", 1, "ongoing")], 1),
    "Alectinib-refractory disease.": ([("alectinib", 1, "progressed")], 2),
    "She takes erlotinib. The cancer is no longer responding.": ([("erlotinib", 1, "progressed")], 2),
    "She is on erlotinib. We discussed erlotinib resistance.": ([("erlotinib", 1, "ongoing")], 1),
    "He progressed on Keytruda.": ([("pembrolizumab", 1, "progressed")], 2),
    "Disease progression despite gefitinib.": ([("gefitinib", 1, "progressed")], 2),
    "Failed crizotinib.": ([("crizotinib", 1, "progressed")], 2),
    "Consider docetaxel after progression on pembrolizumab.": ([("pembrolizumab", 1, "progressed")], 2),
    "She started erlotinib in 2021. CT now shows progressive disease.": ([("erlotinib", 1, "progressed")], 2),
    "Osimertinib was stopped because of hepatotoxicity.": ([("osimertinib", 1, "not_tolerated")], 2),
    "She received osimertinib, which was discontinued for pneumonitis.": ([("osimertinib", 1, "not_tolerated")], 2),
    "s/p carbo/pem x4, then pemetrexed maintenance.": ([("carboplatin", 1, None), ("pemetrexed", 1, None)], 1),
    "Now on osimertinib, having progressed on gefitinib.": (
        [("gefitinib", 1, "progressed"), ("osimertinib", 2, "ongoing")],
        2,
    ),
    "He received crizotinib, progressed in 2022 and was switched to alectinib, with partial response.": (
        [("crizotinib", 1, "progressed"), ("alectinib", 2, "responded")],
        2,
    ),
    "Treatment history:\n1st line: carboplatin + paclitaxel\n2nd line: nivolumab\n\nScan today: progression.": (
        [("carboplatin", 1, "progressed"), ("paclitaxel", 1, "progressed"), ("nivolumab", 2, "progressed")],
        3,
    ),
    "He started cisplatin and pemetrexed. Pembrolizumab was added at cycle 2.": (
        [("cisplatin", 1, None), ("pemetrexed", 1, None), ("pembrolizumab", 1, None)],
        1,
    ),
    "She completed adjuvant cisplatin and vinorelbine in 2019. Now has recurrent disease.": (
        [("cisplatin", None, "completed"), ("vinorelbine", None, "completed")],
        1,
    ),
    "He received palliative radiotherapy to the hip.": ([("radiotherapy", None, None)], 1),
    "She had adjuvant osimertinib from May 2021.": ([("osimertinib", None, None)], 1),
    "Crizotinib since January; now liver progression.": ([("crizotinib", 1, "progressed")], 2),
    "Lobectomy 3 years ago followed by adjuvant cisplatin.": ([("surgery", None, None), ("cisplatin", None, None)], 1),
    "He is on ramucirumab.": ([("ramucirumab", 1, "ongoing")], 1),
    "Treated initially with afatinib. After 14 months the cancer grew.": ([("afatinib", 1, "progressed")], 2),
    "口服易瑞沙10个月后进展，改用奥希替尼至今。": ([("gefitinib", 1, "progressed"), ("osimertinib", 2, None)], 2),
    "一线予培美曲塞+卡铂化疗4周期，复查提示疾病进展。": (
        [("pemetrexed", 1, "progressed"), ("carboplatin", 1, "progressed")],
        2,
    ),
    "服用泰格莎兩年，近期出現抗藥性。": ([("osimertinib", 1, "progressed")], 2),
    "Erlotinib for 11 months. Now progressing.": ([("erlotinib", 1, "progressed")], 2),
    "Regimen: DOCETAXEL. The scan shows progression.": ([("docetaxel", 1, "progressed")], 2),
    "EML4-ALK fusion. He progressed on a TKI.": ([("alk_tki", 1, "progressed")], 2),
    "She is on osimertinib and making good progress. G6PD deficiency.": ([("osimertinib", 1, "ongoing")], 1),
    "吃厄洛替尼一年，近期耐药。": ([("erlotinib", 1, "progressed")], 2),
}

NOT_GIVEN = [
    "We discussed osimertinib.",
    "Plan: carboplatin, pemetrexed and pembrolizumab for 4 cycles.",
    "Plan:\n- Pembrolizumab 200 mg q3w\n- Restage after 3 cycles",
    "Will start osimertinib 80 mg daily.",
    "Recommend chemoradiation followed by durvalumab.",
    "Pembrolizumab 200 mg was recommended.",
    "Four cycles of carboplatin and paclitaxel would be reasonable.",
    "She has not received chemotherapy or immunotherapy.",
    "He has never been on osimertinib.",
    "No prior chemotherapy, radiation or immunotherapy.",
    "Chemotherapy-naive.",
    "She asked about Keytruda, which her friend is taking.",
    "Her husband was treated with docetaxel.",
    "If she progresses on osimertinib we will rebiopsy.",
    "Breast cancer in 2009, treated with docetaxel.",
    "She received paclitaxel for ovarian cancer.",
    "He takes nintedanib for fibrosis.",
    "He had surgery for a hernia.",
    "Posted for pemetrexed-carboplatin, but the report came before the first cycle.",
    "Pathology. T790M confers resistance to gefitinib and erlotinib.",
    "Cycle 1 carboplatin/etoposide to be given on Monday.",
    "拟予培美曲塞+卡铂化疗4周期。",
    "建议同步放化疗，后予度伐利尤单抗巩固治疗。",
    "未行放疗、化疗及免疫治疗。",
    "诊疗计划：予奥希替尼80mg qd。",
    "Regimen: docetaxel.",
    "The scan shows progression. Docetaxel?",
    "Pathology. This assay reports resistance to EGFR inhibitors.",
    "家属想吃靶向药。",
]


def told(profile):
    return [(treatment.component, treatment.line, treatment.outcome) for treatment in profile.treatments]


@pytest.mark.parametrize(("text", "expected"), GIVEN.items())
def test_treatments_have_their_line_and_outcome(profile_of, text, expected):
    profile = profile_of(f"Clinic note.\n{text}")
    assert (told(profile), profile.line.value) == expected


@pytest.mark.parametrize("text", NOT_GIVEN)
def test_what_was_only_discussed_or_was_another_s_was_not_given(profile_of, text):
    assert told(profile_of(text)) == []


@pytest.mark.parametrize(
    ("text", "ruled_out"),
    [
        ("He is not a candidate for immunotherapy.", True),
        ("Immunotherapy is contraindicated.", True),
        ("She declines immunotherapy.", True),
        ("患者拒绝免疫治疗。", True),
        ("No contraindication to immunotherapy.", False),
        ("无免疫治疗禁忌。", False),
        ("She initially declined immunotherapy.", False),
        ("ECOG has declined; immunotherapy was discussed.", False),
    ],
)
def test_a_refusal_rules_a_class_out(review_of, text, ruled_out):
    options = review_of("No actionable alterations. PD-L1 TPS 80%.", text).plan.options
    assert all("pembrolizumab" not in option.components for option in options) is ruled_out


def test_a_long_chart_that_copies_its_history_forward(profile_of):
    first = "Clinic note. She started gefitinib in January 2022. Performance status at this assessment is ECOG 0."
    second = f"{first} Progression in March 2023; she was switched to osimertinib."
    chart = [("2022-02-01", first), ("2022-08-01", first), ("2023-04-01", f"{second} ECOG 2 today.")]
    chart += [(f"2023-{month:02}-01", f"{second} Ongoing response.") for month in range(5, 12)]
    profile = profile_of(*chart)
    assert [(t.component, t.line) for t in profile.treatments] == [("gefitinib", 1), ("osimertinib", 2)]
    assert (profile.line.value, profile.ecog.value) == (2, 2)

    later = profile_of(*chart, ("2024-01-05", "CT chest: progressive disease with multiple liver metastases."))
    assert (told(later)[-1], later.line.value) == (("osimertinib", 2, "progressed"), 3)


@pytest.mark.parametrize(
    ("ended", "days"), [("on 2024-01-10", 152), ("in January 2024", 147), ("in 01/2024", 147), ("last winter", None)]
)
def test_the_time_since_platinum_is_counted_between_dates(profile_of, ended, days):
    profile = profile_of(
        ("2024-02-01", f"She completed carboplatin and etoposide {ended}."),
        ("2024-06-10", "CT chest: recurrent disease."),
        ("2024-07-20", "Clinic note. Relapsed disease."),
    )
    assert {entry.key: entry.claim.value for entry in profile.measures}.get("platinum_free_days") == days


@pytest.mark.parametrize(
    ("then", "now", "offered"),
    [
        ("She declines osimertinib.", "She is well.", False),
        ("She declines adjuvant osimertinib.", "She is well.", True),
        ("She declines osimertinib.", "The cancer has come back.", True),
        ("Osimertinib is contraindicated.", "The cancer has come back.", False),
    ],
)
def test_a_refusal_lapses_when_the_situation_changes(review_of, then, now, offered):
    options = review_of(("2022-05-01", f"EGFR L858R. {then}"), ("2024-05-01", now)).plan.options
    assert any("osimertinib" in option.components for option in options) is offered
