import json

import pytest

from tumorboard import UnreadableFile
from tumorboard.benchmarks.labels import labelled_patients
from tumorboard.benchmarks.review import review_benchmark
from tumorboard.benchmarks.staging import staging_benchmark
from tumorboard.pipeline.options import Options

# T2a N0 M0, IB.
RESECTION = (
    "Lung, right upper lobe, lobectomy: adenocarcinoma, 3.4 cm. Margins negative. "
    "Hilar and subcarinal lymph nodes: negative for carcinoma (0/8)."
)
NOTE = "Clinic note. She has recovered from her lobectomy. EGFR L858R mutation detected. ECOG 0."
BIOPSY = "Lung, right upper lobe, needle biopsy: adenocarcinoma."
CHINESE = "（右肺上叶切除标本）腺癌，肿瘤大小3.4cm。淋巴结未见癌转移（0/8）。"
RIGHT = {"t": "T2a", "n": "N0", "m": "M0", "group": "IB"}


def record(gold, *texts, **more):
    documents = [{"name": "a.txt", "text": text} for text in texts or [RESECTION]]
    return {"site": "lung", "edition": 8, "documents": documents, "gold": gold, **more}


@pytest.fixture
def score(tmp_path):
    def run(*records, benchmark=staging_benchmark, derive_only=False):
        lines = (r if isinstance(r, str) else json.dumps({"id": f"p{n}", **r}) for n, r in enumerate(records, 1))
        path = tmp_path / "cohort.jsonl"
        path.write_text("\n".join(lines))
        return benchmark(Options(derive_only=derive_only)).run(labelled_patients(path)).to_json()

    return run


STAGING = {
    "all right": (record(RIGHT), {"t": 1, "n": 1, "m": 1, "tnm": 1, "group": 1}),
    "a wrong letter is right by the digit": (
        record(RIGHT | {"t": "T2b", "group": "IA2"}),
        {"t": 0, "tnm": 0, "group": 0, "t_digit": 1, "tnm_digit": 1, "group_digit": 1},
    ),
    "a wrong digit": (record(RIGHT | {"t": "T3", "group": "IIB"}), {"t_digit": 0, "tnm_digit": 0, "group_digit": 0}),
    "IV is not I": (record({"group": "IV"}), {"group_digit": 0}),
    "an absent key": (record({"t": "T2a"}), {"t": 1, "n": None, "tnm": None, "group": None}),
    "a null label": (record(RIGHT | {"m": None}), {"m": None, "tnm": 1, "null_left_unknown": 0}),
    "a null label left unknown": (record({"m": None}, BIOPSY), {"m": None, "null_left_unknown": 1}),
    "X labels": (record({"t": "TX", "n": "NX", "m": "MX"}, BIOPSY), {"tnm": 1, "unflagged": 0, "unflagged_t": None}),
    "no stage is a miss": (record({"m": "MX"}, "Knee radiograph. No fracture.", site=None), {"m": 0}),
    "only what the text supports": (
        record(RIGHT | {"n": "N2"}, meta={"states_tnm": False, "supported": ["t"]}),
        {"t": 1, "n": None, "tnm": None, "group": None},
    ),
    "everything, while the text states it": (record(RIGHT, meta={"states_tnm": True, "supported": []}), {"tnm": 1}),
    "a current extent that we lack": (record({"current": RIGHT}), {"current_t": 0, "current_tnm": 0, "t": None}),
}


@pytest.mark.parametrize(("case", "expected"), STAGING.values(), ids=STAGING)
def test_what_staging_scores(score, case, expected):
    metrics = score(case)["metrics"]
    assert {name: metrics[name] for name in expected} == expected


def test_a_derived_stage_is_scored_only_where_the_text_supports_it(score):
    metrics = score(record(RIGHT, meta={"states_tnm": True, "supported": ["n"]}), derive_only=True)["metrics"]
    assert (metrics["t"], metrics["n"]) == (None, 1)


def test_the_current_extent_is_scored_apart_from_the_stage(score, examples):
    documents = [
        {"name": path.name, "date": path.name[:10], "text": path.read_text(encoding="utf-8")}
        for path in (examples / "progression").iterdir()
    ]
    gold = {"group": "IVA", "current": {"group": "IVB"}}
    metrics = score({"documents": documents, "gold": gold})["metrics"]
    assert (metrics["group"], metrics["current_group"]) == (1, 1)


def test_failed_cases_stay_in_the_denominator(score):
    scores = score(record(RIGHT), "{broken", record(RIGHT, edition=12), record(RIGHT, ""), record({"t": ["T1"]}))
    assert (scores["cases"], scores["failed"], scores["metrics"]["t"]) == (5, 4, 0.2)
    assert (scores["metrics"]["unflagged_t"], scores["metrics"]["current_t"]) == (1, None)
    assert "gold.t" in scores["failures"][-1]["error"]


def test_records_with_no_labels_are_not_cases(score):
    assert score(record(RIGHT), record(None))["cases"] == 1
    with pytest.raises(UnreadableFile, match="gold"):
        score(record(None))


def test_baseline_confusion_misses_and_languages(score):
    scores = score(record({"t": "T3"}), record({"t": "T3"}), record({"t": "T2a"}, CHINESE), record({"t": "T4"}))
    assert (scores["metrics"]["t"], scores["metrics"]["baseline_t"]) == (0.25, 0.5)
    assert scores["confusion"]["t"] == {"T2a": {"T2a": 1}, "T3": {"T2a": 2}, "T4": {"T2a": 1}}
    assert {language: part["metrics"]["t"] for language, part in scores["by_language"].items()} == {"en": 0, "zh": 1}
    assert [miss["id"] for miss in scores["misses"]] == ["p1", "p2", "p4"]
    assert "3.4 cm" in scores["misses"][0]["wrong"]["t"]["evidence"][0]["quote"]


REVIEWED = RIGHT | {
    "histology": "adenocarcinoma",
    "drivers": ["EGFR"],
    "pd_l1": None,
    "ecog": 0,
    "scenarios": ["operable", "postoperative"],
    "must_offer": [["osimertinib", "alectinib"]],
    "must_not_offer": ["sbrt"],
}
REVIEWS = {
    "all right": ({}, None, {"profile": 1}),
    "any route": ({"scenarios": []}, None, {"scenario": None}),
    "the stage comes before what follows from it": ({"n": "N2", "scenarios": ["unresectable"]}, "n", {"scenario": 0}),
    "tested and none is not EGFR": ({"drivers": []}, "drivers", {"profile": 0.75}),
    "untested is not 0": ({"pd_l1": 0}, "pd_l1", {"pd_l1": 0}),
    "0 is not untested": ({"ecog": None}, "ecog", {"ecog": 0}),
    "every group must be met": ({"must_offer": [["osimertinib"], ["sbrt"]]}, "must_offer", {"must_offer": 0}),
    "a harmful option": ({"must_not_offer": ["osimertinib"]}, "must_not_offer", {"must_not_offer": 0}),
}


@pytest.mark.parametrize(("changes", "first_wrong", "expected"), REVIEWS.values(), ids=REVIEWS)
def test_strict_needs_every_step_and_names_the_first_that_went_wrong(score, changes, first_wrong, expected):
    scores = score(record(REVIEWED | changes, RESECTION, NOTE), benchmark=review_benchmark)
    assert scores["first_wrong_step"] == ({first_wrong: 1} if first_wrong else {})
    assert scores["metrics"]["strict"] == (first_wrong is None)
    assert {name: scores["metrics"][name] for name in expected} == expected


def test_a_failed_review_earns_nothing_by_offering_nothing(score):
    metrics = score(record(REVIEWED, edition=12), benchmark=review_benchmark)["metrics"]
    assert (metrics["must_not_offer"], metrics["pd_l1"], metrics["strict"]) == (0, 0, 0)
