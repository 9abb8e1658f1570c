"""What must hold for every patient, over a seeded crowd of generated ones."""

import random
import re
from importlib.resources import files

import pytest

from tumorboard.diseases import load_disease
from tumorboard.diseases.guidelines import guideline_for
from tumorboard.evidence import Certainty, Claim, Finding, Kind, Quote, Status
from tumorboard.reading.mention import Role
from tumorboard.staging.stage import Fact, Stage
from tumorboard.treatment.case import build_case
from tumorboard.treatment.planner import make_plan, route_of
from tumorboard.treatment.profiling import weigh

CROWD = 6000
LUNG = guideline_for("lung")
RULES = LUNG.rules
IMMUNOTHERAPY = LUNG.formulary.members["immunotherapy"]
ALTERATIONS = [(gene, change) for gene, row in RULES.gene.items() for change in row.actionable + row.other]
TARGETED = {
    "EGFR": ["gefitinib", "afatinib", "osimertinib"],
    "ALK": ["crizotinib", "alectinib", "lorlatinib"],
    "ROS1": ["crizotinib"],
    "NTRK": ["larotrectinib"],
    "KRAS": ["sotorasib"],
    "MET": ["capmatinib"],
    "ERBB2": ["zongertinib"],
}
REGIMENS = [
    ["carboplatin", "pemetrexed"],
    ["cisplatin", "etoposide"],
    *[["carboplatin", "etoposide", "atezolizumab"]] * 2,
    ["carboplatin", "paclitaxel", "pembrolizumab"],
    ["cisplatin", "gemcitabine", "tislelizumab", "toripalimab"],
    ["pembrolizumab"],
]
NUMBERS = {
    "pd_l1": (0, 20, 80),
    "creatinine_clearance": (30, 55, 90),
    "platinum_free_days": (40, 120, 400),
    "qtc": (420, 480, 520),
    "bilirubin": (10, 40),
    "platelets": (60, 250),
    "calcium": (2.3, 3.8),
    "sodium": (120, 140),
    "ppo_fev1": (25, 50, 80),
    "ejection_fraction": (35, 60),
}


class Invented:
    """One fictional patient's stage and findings. Each finding quotes a place of its own, in order."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.findings = []
        histology = self.draw.choice(
            [*["adenocarcinoma"] * 5, "squamous", *["small_cell"] * 3, *RULES.values["histology"], None]
        )
        self.histology = self.claim(histology)
        self.stage = self.staged()
        genes = self.add_biomarkers()
        self.add_fitness()
        self.add_treatments(genes)
        self.region = self.draw.choice([None, None, None, "us", "eu", "cn"])
        if self.chance(0.05):
            self.add(Kind.MEASURE, "creatinine", "220")
        self.weighed = weigh(self.findings, self.stage, self.histology, LUNG)
        self.plan = make_plan(self.weighed, self.stage, LUNG, self.region)
        self.facts = build_case(self.weighed, self.stage, LUNG).facts
        self.offered = {name for option in self.plan.options for name in option.components}

    def chance(self, share):
        return self.draw.random() < share

    def quote(self):
        return (Quote("note", len(self.findings), len(self.findings) + 1, "x"),)

    def claim(self, value):
        return Claim(value, Status.SHOWN, "", self.quote()) if value else Claim(None, Status.UNKNOWN, "")

    def add(self, kind, site=None, value=None, certainty=Certainty.DEFINITE, traits=(), evidence=None):
        self.findings.append(
            Finding(kind, evidence or self.quote(), site, None, value, certainty, traits=frozenset(traits))
        )

    def staged(self):
        pick, quote = self.draw.choice, self.quote()
        t = pick([*RULES.values["t"], "TX"])
        n = pick(["N0", "N0", "N0", "N1", "N2a", "N2a", "N2b", "N3", "NX"])
        m = pick(["M0", "M0", "M0", "M0", "M1a", "M1b", "M1c", "M1c", "M1c", None])
        extent = [
            Fact(Kind.INVASION, site, site, quote) for site in ("superior_sulcus", "great_vessel") if self.chance(0.1)
        ]
        if m in ("M1b", "M1c"):
            count = 1 if m == "M1b" else pick([3, 9, 9])
            extent.append(Fact(Kind.METASTASIS, pick(["brain", "bone", "adrenal"]), "site", quote, count=count))
        elif m == "M1a":
            nodule = Fact(Kind.TUMOUR, "lung", "lung", quote, relation="opposite", count=1)
            extent.append(pick([nodule, Fact(Kind.METASTASIS, "pleura", "pleura", quote)]))
        basis = "pathological" if m == "M0" and self.chance(0.35) else "clinical"
        if basis == "pathological":
            self.add(Kind.TREATMENT, None, "surgery", traits=["local"])
        primary = Fact(Kind.TUMOUR, "lung", "lung", quote, size_mm=pick([15, 35, 45, 80]))
        return Stage(9, basis, *map(self.claim, (t, n, m, None)), primary=primary, extent=tuple(extent))

    def add_biomarkers(self):
        if self.chance(0.2):
            return []
        self.add(Kind.BIOMARKER, certainty=Certainty.ABSENT, traits=["plasma"] * self.chance(0.1))
        found = self.draw.sample(ALTERATIONS, self.draw.choice([0, 0, 1, 1, 2]))
        found += [("EGFR", "L858R")] * self.chance(0.15) + [("ALK", "fusion")] * self.chance(0.04)
        if ("EGFR", "L858R") in found and self.chance(0.4):
            found.append(self.draw.choice([("EGFR", "T790M"), ("MET", "amplification")]))
        for gene, change in found:
            self.add(Kind.BIOMARKER, gene, change)
        return [gene for gene, _ in found]

    def add_fitness(self):
        if self.chance(0.9):
            self.add(Kind.MEASURE, "ecog", str(self.draw.choice([0, 0, 1, 1, 1, 1, 2, 3, 4])))
        for name, values in NUMBERS.items():
            if self.chance(0.8 if name == "pd_l1" else 0.3 if name == "platinum_free_days" else 0.1):
                self.add(Kind.MEASURE, name, str(self.draw.choice(values)))
        for name in self.draw.sample([*RULES.illness, *RULES.sign, *RULES.risk_factor], self.draw.randrange(4)):
            self.add(Kind.CONDITION, name)
        for name in ("margin", "operability"):
            if self.chance(0.4):
                self.add(Kind.DETAIL, name, self.draw.choice(RULES.values[name]))
        if self.chance(0.06):
            refused = self.draw.choice(["immunotherapy", "chemotherapy", "platinum"])
            self.add(Kind.TREATMENT, None, refused, Certainty.ABSENT, [self.draw.choice(["ruled_out", "declined"])])

    def add_treatments(self, genes):
        if self.chance(0.1):
            self.add(Kind.TREATMENT, None, self.draw.choice(["chemoradiation", "sbrt"]), traits=["local"])
        matched = [[drug] for gene in genes for drug in TARGETED.get(gene, ())]
        for line in range(self.draw.choice([0, 0, 0, 1, 1, 2])):
            outcome = self.draw.choice(["progressed_after", "progressed_after", "completed", "not_tolerated"])
            evidence = self.quote()
            for drug in self.draw.choice(matched if matched and not line and self.chance(0.7) else REGIMENS):
                self.add(Kind.TREATMENT, None, drug, traits=["systemic", outcome], evidence=evidence)
        if self.chance(0.1):
            self.add(Kind.CONDITION, "progression", traits=["relapse"])


@pytest.fixture(scope="module")
def crowd():
    return [Invented(seed) for seed in range(CROWD)]


def routes_taken(crowd):
    for patient in crowd:
        case = build_case(patient.weighed, patient.stage, LUNG)
        yield patient, case, route_of(case, LUNG)


def test_each_patient_meets_the_needs_of_the_one_scenario_that_they_reach(crowd):
    for patient, case, route in routes_taken(crowd):
        assert route.needs.test.holds(case.facts) is True
        assert patient.plan.scenario == route.scenario
    assert {patient.plan.scenario for patient in crowd} == set(RULES.scenario)
    assert len(RULES.scenario) == 13


def test_every_plan_has_an_option_and_every_option_a_source(crowd):
    for patient in crowd:
        assert patient.plan.options
        assert all(option.source and option.checked and option.components for option in patient.plan.options)
        assert all(excluded.reasons for excluded in patient.plan.excluded)


def forbidden(facts):
    """The hard exclusions, written out again apart from the rule files, with the options that each spares."""
    words = lambda name: facts.get(name, frozenset())  # noqa: E731
    clearance = facts.get("creatinine_clearance", 100)
    if words("histology") & {"squamous", "small_cell"}:
        yield {"pemetrexed", "bevacizumab"}, ()
    if words("drivers") & {"EGFR", "ALK"}:
        yield IMMUNOTHERAPY, ("DL7", "DL8", "DL9")
    if any(map(facts.get, ("transplant", "autoimmune", "interstitial_lung_disease", "paraneoplastic_neurology"))):
        yield IMMUNOTHERAPY, ()
    if clearance < 50 or facts.get("hearing_loss_severe") or facts.get("neuropathy_severe"):
        yield {"cisplatin", "pemetrexed"} if clearance < 45 else {"cisplatin"}, ()
    if facts.get("haemoptysis") or "great_vessel" in words("invades"):
        yield {"bevacizumab", "ramucirumab", "nintedanib", "anlotinib", "ivonescimab"}, ()
    if facts.get("ecog", 0) >= 3:
        yield {*IMMUNOTHERAPY, *LUNG.formulary.members["chemotherapy"], "surgery"}, ("NF23", "SL5", "SE7")
    if words("operability") & {"inoperable", "unresectable", "declined"}:
        yield {"surgery"}, ()
    yield {"osimertinib"} if facts.get("qtc", 0) > 500 else set(), ()
    yield words("progressed_on"), ("DL12", "SR2")
    yield words("not_tolerated") | words("declined") | words("ruled_out") | {"mobocertinib"}, ()


def test_no_option_breaks_a_hard_exclusion(crowd):
    for patient in crowd:
        for drugs, spared in forbidden(patient.facts):
            broken = [o.id for o in patient.plan.options if o.id not in spared and set(o.components) & set(drugs)]
            assert not broken, (broken, patient.facts)


def test_a_targeted_drug_is_offered_only_for_its_own_alteration(crowd):
    needs = {"osimertinib": "EGFR", "alectinib": "ALK", "sotorasib": "KRAS", "selpercatinib": "RET", "tepotinib": "MET"}
    for patient in crowd:
        assert {needs[drug] for drug in patient.offered & needs.keys()} <= patient.facts.get("drivers", set())


def test_a_region_keeps_only_what_is_approved_there(crowd):
    for patient in crowd:
        assert all(patient.region in option.regions for option in patient.plan.options if patient.region)


def test_every_rule_is_reachable(crowd):
    plans = [patient.plan for patient in crowd]
    assert set(RULES.option) - {option.id for plan in plans for option in plan.options} == set()
    assert {id(route) for _, _, route in routes_taken(crowd)} == set(map(id, LUNG.routes))
    notices = {notice.id for plan in plans for notice in (*plan.alerts, *plan.workup, *plan.follow_up)}
    assert {*RULES.alert, *RULES.workup, *RULES.follow_up} - notices == set()
    said = {ground.says for plan in plans for one in plan.excluded for ground in one.reasons}
    said |= {ground.says for plan in plans for one in plan.options for ground in one.cautions}
    said |= {text for plan in plans for one in plan.options for text in one.missing}
    said |= {text for plan in plans for text in plan.provisional}
    said |= {branch.settled_by for plan in plans for branch in plan.branches}
    worded = RULES.exclusion | RULES.assumption | {name: row.settled_by for name, row in RULES.question.items()}
    assert [name for name, row in worded.items() if row.text not in said] == []


def test_every_condition_is_used_and_worded_in_both_languages():
    folders = (files("tumorboard.treatment") / "common", files("tumorboard.diseases") / "lung" / "treatment")
    words = re.findall(r"\w+", "".join(file.read_text("utf-8") for folder in folders for file in folder.iterdir()))
    assert [name for name in RULES.condition if words.count(name) < 2] == []
    shown = [need for row in RULES.option.values() for need in (*row.needs, *row.provided, *row.label_limit.values())]
    assert set(shown) <= set(RULES.condition)
    tables = (RULES.condition, RULES.scenario, RULES.exclusion, RULES.alert, RULES.workup, RULES.illness, RULES.sign)
    assert all(row.zh for table in tables for row in table.values())


def test_the_reader_and_the_rules_share_their_names():
    meanings = {meaning for entry in load_disease("lung").reader.lexicon.entries for meaning in entry.meanings}
    named = {role: {meaning.concept for meaning in meanings if meaning.role is role} for role in Role}
    graded = {trait.partition("=")[2] for m in meanings if m.role is Role.CONDITION for trait in m.traits}
    flags = {*RULES.illness, *RULES.sign, *RULES.risk_factor, *RULES.test_done}
    assert (named[Role.CONDITION] | graded) - {"progression", "response", "nothing", ""} == flags
    treatments = {name.replace(" ", "_") for name in LUNG.formulary.labels}
    assert named[Role.TREATMENT] <= treatments
    unread = {name.replace(" ", "_") for name in LUNG.formulary.components} - named[Role.TREATMENT]
    assert unread == {"surveillance", "supportive_care"}
    assert named[Role.SCORE] <= {*RULES.measure, *RULES.lung_function}
    assert named[Role.GENE] - {"panel", "other"} == set(RULES.gene)


def test_a_remembered_answer_is_the_one_that_the_tests_give(crowd):
    for patient in crowd:
        facts = patient.facts
        assert LUNG.exclusions.holding(facts) == tuple(r for r in LUNG.exclusions if r.when.test.holds(facts))
        assert LUNG.routes.holding(facts) == tuple(r for r in LUNG.routes if r.needs.test.holds(facts))
