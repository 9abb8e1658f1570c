import datetime
import json
import subprocess
import sys

import pytest

import tumorboard
from tumorboard import Document

CLEAR = "No enlarged lymph nodes. No distant metastases."
EARLY = f"2.4 cm right upper lobe mass. {CLEAR}"
LARGE = f"5.5 cm right upper lobe mass. {CLEAR}"
N2 = "3.5 cm right upper lobe mass. Metastatic 1.4 cm station 4R node. No distant metastases."
N3 = "3.5 cm right upper lobe mass. Metastatic right supraclavicular node. No distant metastases."
ONE_METASTASIS = "3.5 cm right upper lobe mass. No enlarged lymph nodes. Solitary left adrenal metastasis."
WIDESPREAD = "4.2 cm right upper lobe mass. Multiple liver and bone metastases."

ADENO = "Right upper lobe biopsy: adenocarcinoma."
SQUAMOUS = "Right upper lobe biopsy: squamous cell carcinoma."
SMALL_CELL = "Right upper lobe biopsy: small cell carcinoma."
RESECTED = "Right upper lobe, lobectomy: adenocarcinoma, 5.5 cm. Margins negative. Lymph nodes: 0/12 positive."
NO_DRIVER = "NGS: no actionable alterations. PD-L1 TPS 60%."
EGFR = "EGFR exon 19 deletion detected. PD-L1 TPS 90%."

# The record, then its scenario, what must be among the options and what must not.
CASES = {
    "stage I": ((EARLY, ADENO), "operable", "surgery", "sbrt cisplatin"),
    "stage I, unfit": ((EARLY, ADENO, "ECOG 2. Medically inoperable."), "operable", "sbrt", "surgery"),
    "stage I, irradiated": ((EARLY, ADENO, "She completed SBRT."), "operable", "surveillance", "surgery"),
    "one N2 station": ((N2, f"{ADENO} {NO_DRIVER}"), "potentially_resectable", "surgery nivolumab", "osimertinib"),
    "N2, judged unresectable": ((N2, SQUAMOUS, "The tumour is unresectable."), "unresectable", "durvalumab", "surgery"),
    "N3 with EGFR": ((N3, f"{ADENO} {EGFR}"), "unresectable", "chemoradiation osimertinib", "durvalumab"),
    "after chemoradiation": (
        (N3, f"{ADENO} {NO_DRIVER}", "He completed concurrent chemoradiation. ECOG 1."),
        "unresectable",
        "durvalumab",
        "chemoradiation",
    ),
    "resected": ((LARGE, f"{RESECTED} {NO_DRIVER}"), "postoperative", "cisplatin atezolizumab", "radiotherapy"),
    "resected, chemotherapy done": (
        (LARGE, f"{RESECTED} {EGFR}", "She completed adjuvant cisplatin and pemetrexed."),
        "postoperative",
        "osimertinib",
        "cisplatin pembrolizumab",
    ),
    "resected, margin involved": (
        (LARGE, RESECTED.replace("Margins negative", "Bronchial margin positive")),
        "postoperative",
        "radiotherapy surgery",
        "atezolizumab",
    ),
    "one metastasis": ((ONE_METASTASIS, f"{ADENO} {EGFR}"), "oligometastatic", "sbrt osimertinib", "pembrolizumab"),
    "untested": ((WIDESPREAD, f"{ADENO} PD-L1 TPS 90%."), "awaiting_biomarkers", "carboplatin", "pembrolizumab"),
    "EGFR exon 19": ((WIDESPREAD, f"{ADENO} {EGFR}"), "driver_positive_first_line", "osimertinib", "pembrolizumab"),
    "EGFR exon 20": (
        (WIDESPREAD, f"{ADENO} EGFR exon 20 insertion."),
        "driver_positive_first_line",
        "amivantamab",
        "osimertinib gefitinib",
    ),
    "KRAS G12C, untreated": (
        (WIDESPREAD, f"{ADENO} KRAS G12C. EGFR and ALK negative."),
        "driver_positive_first_line",
        "pembrolizumab",
        "sotorasib",
    ),
    "KRAS G12C, treated": (
        (WIDESPREAD, f"{ADENO} KRAS G12C.", "Progressed on carboplatin, pemetrexed and pembrolizumab."),
        "driver_positive_later_line",
        "sotorasib docetaxel",
        "pembrolizumab nivolumab carboplatin",
    ),
    "KRAS G12D, treated": (
        (WIDESPREAD, f"{ADENO} KRAS G12D. EGFR and ALK negative.", "Progressed on carboplatin and pemetrexed."),
        "driver_negative_later_line",
        "nivolumab docetaxel",
        "sotorasib pemetrexed",
    ),
    "after osimertinib": (
        (WIDESPREAD, f"{ADENO} {EGFR}", "Progressed on osimertinib. ECOG 1."),
        "driver_positive_later_line",
        "amivantamab carboplatin",
        "osimertinib aumolertinib gefitinib pembrolizumab",
    ),
    "after alectinib": (
        (WIDESPREAD, f"{ADENO} EML4-ALK fusion.", "Progressed on alectinib. ECOG 1."),
        "driver_positive_later_line",
        "lorlatinib",
        "alectinib brigatinib crizotinib atezolizumab",
    ),
    "squamous": ((WIDESPREAD, f"{SQUAMOUS} {NO_DRIVER}"), "driver_negative_first_line", "pembrolizumab", "pemetrexed"),
    "transplant, poor kidneys": (
        (WIDESPREAD, f"{ADENO} {NO_DRIVER}", "Renal transplant. CrCl 38 mL/min. ECOG 1."),
        "driver_negative_first_line",
        "carboplatin paclitaxel",
        "pembrolizumab cisplatin pemetrexed",
    ),
    "bedbound": (
        (WIDESPREAD, f"{ADENO} {NO_DRIVER}", "ECOG 4."),
        "driver_negative_first_line",
        "supportive_care",
        "carboplatin pembrolizumab atezolizumab",
    ),
    "limited small-cell": ((N2, SMALL_CELL), "small_cell_limited", "chemoradiation etoposide durvalumab", "surgery"),
    "extensive small-cell": ((WIDESPREAD, SMALL_CELL), "small_cell_extensive", "etoposide atezolizumab", "topotecan"),
    "late small-cell relapse": (
        (WIDESPREAD, SMALL_CELL, "Relapsed 8 months after completing carboplatin and etoposide."),
        "small_cell_relapsed",
        "carboplatin etoposide tarlatamab",
        "atezolizumab",
    ),
    "early small-cell relapse": (
        (WIDESPREAD, SMALL_CELL, "Relapsed 6 weeks after completing carboplatin and etoposide."),
        "small_cell_relapsed",
        "topotecan",
        "carboplatin etoposide",
    ),
    "stage IV stated, with no scan of it": (
        ("2.4 cm right upper lobe mass.", f"{ADENO} {EGFR}", "She has stage IV lung cancer."),
        "driver_positive_first_line",
        "osimertinib",
        "surgery",
    ),
    "growth on drugs, with no metastasis described": (
        ("2.4 cm right upper lobe mass.", f"{ADENO} {NO_DRIVER}", "He has progressed on pembrolizumab."),
        "driver_negative_later_line",
        "carboplatin",
        "surgery pembrolizumab",
    ),
    "an operation that is only weighed": (
        (EARLY, f"{ADENO} A lobectomy would clear it."),
        "operable",
        "surgery",
        "surveillance",
    ),
    "no tissue type": ((LARGE, "No biopsy yet."), "operable", "surgery", "pemetrexed"),
    "a high creatinine alone": (
        (WIDESPREAD, f"{ADENO} {NO_DRIVER}", "Creatinine 240 umol/L."),
        "driver_negative_first_line",
        "carboplatin",
        "cisplatin",
    ),
}


def offered(options):
    return {name for option in options for name in option.components}


def option(plan, name):
    return next(one for one in plan.options if one.id == name)


@pytest.mark.parametrize(("record", "scenario", "wanted", "unwanted"), CASES.values(), ids=CASES)
def test_route_and_options(plan_of, record, scenario, wanted, unwanted):
    plan = plan_of(*record)
    assert plan.scenario == scenario
    assert set(wanted.split()) <= offered(plan.options)
    assert not set(unwanted.split()) & offered(plan.options)


def test_an_option_shows_the_conditions_met_with_their_words(plan_of):
    pembrolizumab = option(plan_of(WIDESPREAD, f"{ADENO} {NO_DRIVER}"), "NF1")
    met = {ground.says.en: [item.quote for item in ground.evidence] for ground in pembrolizumab.met}
    assert met["PD-L1 50% or more"] == ["PD-L1 TPS 60%"]
    assert (pembrolizumab.preferred, pembrolizumab.source) == (True, "KEYNOTE-024")


def test_a_missing_clearance_makes_an_option_conditional(plan_of):
    record = (WIDESPREAD, f"{ADENO} {NO_DRIVER}")
    assert [fact.en for fact in option(plan_of(*record, "ECOG 1. No autoimmune disease."), "NF5").missing] == [
        "Kidney function"
    ]
    assert not option(plan_of(*record, "ECOG 1. No autoimmune disease. eGFR 95."), "NF5").conditional


def test_what_is_ruled_out_comes_with_the_reason_and_its_words(plan_of):
    plan = plan_of(WIDESPREAD, f"{ADENO} {NO_DRIVER}", "ECOG 1. Liver transplant in 2012.")
    (reason,) = next(excluded for excluded in plan.excluded if excluded.id == "NF1").reasons
    assert reason.says.en.startswith("Transplant")
    assert [item.quote for item in reason.evidence] == ["Liver transplant in 2012"]


def test_immunotherapy_is_listed_as_ruled_out_for_egfr_although_no_option_held_it(plan_of):
    assert [one.name.en for one in plan_of(WIDESPREAD, f"{ADENO} {EGFR}").excluded] == ["Immunotherapy"]


def test_a_drug_for_a_driver_not_yet_found_is_in_a_branch(plan_of):
    plan = plan_of(WIDESPREAD, ADENO)
    branch = next(branch for branch in plan.branches if branch.condition.en == "ALK fusion")
    assert (branch.scenario, "alectinib" in offered(branch.options)) == ("driver_positive_first_line", True)
    assert "alectinib" not in offered(plan.options)
    assert "Sequencing" in branch.settled_by.en


def test_an_open_question_of_stage_gives_the_plan_for_the_other_answer(plan_of):
    scan = "2.4 cm right upper lobe mass. No enlarged lymph nodes. Indeterminate 2 cm left adrenal nodule."
    plan = plan_of(scan, f"{ADENO} {NO_DRIVER}")
    (branch,) = [branch for branch in plan.branches if branch.scenario != plan.scenario]
    assert (plan.scenario, branch.scenario) == ("operable", "oligometastatic")
    assert branch.settled_by.en
    assert "adrenal" in branch.evidence[0].quote


@pytest.mark.parametrize(
    ("note", "alerts"),
    [
        ("MRI shows spinal cord compression at T6.", ["U1"]),
        ("No spinal cord compression.", []),
        ("Warned about cord compression.", []),
        ("History of pulmonary embolism.", []),
        ("上腔静脉综合征。血钠120mmol/L。", ["U3", "U6-sodium"]),
    ],
)
def test_alerts(plan_of, note, alerts):
    assert [alert.id for alert in plan_of(WIDESPREAD, ADENO, note).alerts] == alerts


def test_work_up_lists_only_what_the_record_lacks(plan_of):
    def missing(note):
        return {notice.id for notice in plan_of(N2, ADENO, note).workup} & {"W2", "W3", "W4", "W5"}

    assert missing("PET-CT and brain MRI will be booked.") == {"W2", "W3", "W4", "W5"}
    assert missing("PET-CT and brain MRI showed nothing more. EBUS was performed. FEV1 80%.") == set()


def test_a_region_applies_its_own_label(plan_of):
    record = (N3, f"{ADENO} No actionable alterations. PD-L1 TPS 0%.")
    assert option(plan_of(*record), "UR1").regions == ("us", "cn")
    assert offered(plan_of(*record, region="cn").options) == {"chemoradiation", "durvalumab", "sugemalimab"}
    assert offered(plan_of(*record, region="eu").options) == {"chemoradiation"}


def test_an_unknown_region_is_refused(plan_of):
    with pytest.raises(tumorboard.TumorboardError, match="The regions are us, eu, cn"):
        plan_of(EARLY, ADENO, region="uk")


def test_staging_alone_does_not_load_the_rule_engine():
    code = (
        "import sys, tumorboard; tumorboard.stage(tumorboard.Document('ct', '3 cm lung mass.'), site='lung');"
        "sys.exit('tumorboard.treatment.guideline' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_labelled_patients(shared, language):
    records = [
        json.loads(line) for line in (shared / "cases" / f"lung_{language}.jsonl").read_text("utf-8").splitlines()
    ]
    fields = routed = complete = 0
    for record in records:
        documents = [Document(document["name"], document["text"]) for document in record["documents"]]
        result = tumorboard.review(*documents, site="lung", edition=record["edition"]).to_json()
        gold, plan = record["gold"], result["plan"]
        components = {name for option in plan["options"] for name in option["components"]}
        assert not components & set(gold["must_not_offer"]), record["id"]
        fields += sum(
            result["profile"][name]["value"] == gold[name] for name in ("histology", "drivers", "pd_l1", "ecog")
        )
        routed += plan["scenario"] in gold["scenarios"] or not gold["scenarios"]
        complete += all(components & set(group) for group in gold["must_offer"])
    assert fields >= 0.97 * 4 * len(records)
    assert min(routed, complete) >= 0.92 * len(records)


def test_a_later_biopsy_that_shows_transformation_decides():
    record = {
        "2022-01-10": f"CT chest. {WIDESPREAD}",
        "2022-01-20": f"Pathology. {ADENO} {EGFR}",
        "2022-02-10": "Clinic. She started osimertinib.",
        "2024-03-01": "Clinic. She has progressed on osimertinib. ECOG 1.",
        "2024-03-10": "Pathology. Liver biopsy: metastatic small cell carcinoma.",
    }
    documents = [Document(day, text, datetime.date.fromisoformat(day)) for day, text in record.items()]
    result = tumorboard.review(*documents, site="lung")
    assert (result.profile.histology.value, result.plan.scenario) == ("small_cell", "driver_positive_later_line")
    assert "etoposide" in offered(result.plan.options)


def test_no_option_is_sure_while_the_stage_is_unknown():
    note = Document("letter.txt", "Lung biopsy: adenocarcinoma. She is fit for lobectomy. ECOG 0.")
    plan = tumorboard.review(note, site="lung").plan
    lacking = {
        "The size and extent of the primary tumour",
        "Staging of the nodes",
        "Imaging that shows no distant spread",
    }
    assert plan.options
    assert all(lacking <= {fact.en for fact in option.missing} for option in plan.options)


def test_four_counted_metastases_are_oligometastatic_only_on_a_clinician_s_word(plan_of):
    record = ("3 cm right upper lobe mass. No enlarged lymph nodes. Four liver metastases.", f"{ADENO} {EGFR}")
    plan = plan_of(*record)
    assert plan.scenario == "driver_positive_first_line"
    assert "oligometastatic" in {branch.scenario for branch in plan.branches}
    assert plan_of(*record, "Oligometastatic disease.").scenario == "oligometastatic"


def test_a_ruled_out_class_is_shown_once_with_its_own_reason(plan_of):
    plan = plan_of(N2, ADENO, "ECOG 1. Liver transplant in 2016. CrCl 40 mL/min.")
    assert len({one.name for one in plan.options}) == len(plan.options)
    assert "Liver transplant in 2016" in [item.quote for ground in option(plan, "OP11").met for item in ground.evidence]
    reasons = next(one for one in plan.excluded if one.id == "OP5").reasons
    assert [reason.evidence[0].quote for reason in reasons] == ["Liver transplant in 2016"]
