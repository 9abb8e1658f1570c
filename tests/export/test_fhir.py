"""fhir.resources checks shape alone, so the rules of mCODE are asserted here."""

import base64
import json
import re

import pytest
from fhir.resources.R4B.bundle import Bundle

import tumorboard
from tumorboard import Document

PATIENTS = ("adrenal-question", "after-surgery", "progression", "chinese-alk")
STAGE_PROFILES = ("tnm-primary-tumor-category", "tnm-regional-nodes-category", "tnm-distant-metastases-category")


@pytest.fixture
def bundle_of(save):
    def export(result):
        content = save(result, "result.fhir.json").read_bytes()
        Bundle.model_validate_json(content)
        return json.loads(content)

    return export


def resources(bundle, profile):
    url = f"http://hl7.org/fhir/us/mcode/StructureDefinition/mcode-{profile}"
    return [
        entry["resource"] for entry in bundle["entry"] if url in entry["resource"].get("meta", {}).get("profile", [])
    ]


def follow(bundle, reference):
    return next(entry["resource"] for entry in bundle["entry"] if entry["fullUrl"] == reference["reference"])


def code(concept):
    return concept["coding"][0]["code"]


def review(text):
    return tumorboard.review(Document("report.txt", text), site="lung", edition=8)


@pytest.mark.parametrize("patient", PATIENTS)
def test_the_bundle_keeps_the_rules_of_mcode(bundle_of, reviewed, patient):
    bundle = bundle_of(reviewed(patient))
    urls = [entry["fullUrl"] for entry in bundle["entry"]]
    assert bundle["type"] == "collection"
    assert len(resources(bundle, "cancer-patient")) == 1
    assert len(set(urls)) == len(urls)
    assert set(re.findall(r'"reference": "([^"]+)"', json.dumps(bundle))) <= set(urls)

    [condition] = resources(bundle, "primary-cancer-condition")
    assert condition["stage"]
    for stage in condition["stage"]:
        group = follow(bundle, stage["assessment"][0])
        members = [follow(bundle, member) for member in group["hasMember"]]
        assert stage["summary"] == group["valueCodeableConcept"]
        assert all(member in resources(bundle, name) for member, name in zip(members, STAGE_PROFILES, strict=True))
        for observation in (group, *members):
            assert (observation["status"], code(observation["method"])) == ("preliminary", "1269566009")
            assert follow(bundle, observation["focus"][0]) == condition
            assert {"subject", "effectiveDateTime", "category", "note"} <= observation.keys()


STAGES = {
    "adrenal-question": [("399504009", "cT2b"), ("399534004", "cN2b"), ("399387003", "cM0"), ("399537006", "3B")],
    "after-surgery": [("384625004", "pT2a"), ("371494008", "pN1"), ("399387003", "cM0"), ("399588009", "2B")],
}


@pytest.mark.parametrize("patient", STAGES)
def test_each_category_is_coded_by_its_own_prefix(bundle_of, reviewed, patient):
    bundle = bundle_of(reviewed(patient))
    parts = [resources(bundle, name)[-1] for name in (*STAGE_PROFILES, "tnm-stage-group")]
    assert [(code(part["code"]), code(part["valueCodeableConcept"])) for part in parts] == STAGES[patient]


def test_a_resected_tumour_has_its_clinical_stage_too(bundle_of):
    scan = Document("ct.txt", "CT chest. A 5.5 cm left lower lobe carcinoma. No lymphadenopathy.")
    resection = Document("path.txt", "Lung, left lower lobe, lobectomy: adenocarcinoma, 3.4 cm.")
    categories = resources(bundle_of(tumorboard.review(scan, resection)), STAGE_PROFILES[0])
    assert [code(category["valueCodeableConcept"]) for category in categories] == ["cT3", "pT2a"]


def test_the_patient_and_the_profile(bundle_of, reviewed):
    bundle = bundle_of(reviewed("adrenal-question"))
    [patient] = resources(bundle, "cancer-patient")
    variants = {
        variant["component"][0]["valueCodeableConcept"]["text"]: code(variant["valueCodeableConcept"])
        for variant in resources(bundle, "genomic-variant")
    }
    assert (patient["gender"], patient["birthDate"]) == ("female", "1962-03-14")
    assert patient["identifier"][0]["value"] == "EX-104233"
    assert (variants["EGFR"], variants["ALK"], variants.get("NRG1")) == ("LA9633-4", "LA9634-2", None)
    assert resources(bundle, "ecog-performance-status")[0]["valueInteger"] == 1
    assert resources(bundle, "tumor-marker-test")[0]["valueQuantity"]["value"] == 20


def test_a_doubtful_lesion_is_a_note_and_never_a_metastasis(bundle_of, reviewed):
    bundle = bundle_of(reviewed("adrenal-question"))
    assert resources(bundle, "secondary-cancer-condition") == []
    assert "IVA" in resources(bundle, "tnm-stage-group")[0]["note"][0]["text"]
    certain = resources(bundle_of(reviewed("chinese-alk")), "secondary-cancer-condition")
    assert any("brain" in condition["code"]["text"] for condition in certain)


def test_a_quote_can_be_checked_against_the_document_in_the_bundle(bundle_of, reviewed):
    result = reviewed("chinese-alk")
    bundle = bundle_of(result)
    source = follow(bundle, resources(bundle, STAGE_PROFILES[0])[0]["derivedFrom"][0])
    quote = result.t.evidence[0]
    assert base64.b64decode(source["content"][0]["attachment"]["data"]).decode()[quote.start : quote.end] == quote.quote


def test_what_is_unknown_is_absent_and_not_guessed(bundle_of):
    bundle = bundle_of(
        review("Patient: Ann Vale  DOB: 01/02/1960\nLung, needle biopsy: adenocarcinoma. PD-L1 <1%. ECOG 0.")
    )
    [group], [patient] = resources(bundle, "tnm-stage-group"), resources(bundle, "cancer-patient")
    assert code(group["dataAbsentReason"]) == "unknown"
    assert not {"valueCodeableConcept", "effectiveDateTime"} & group.keys()
    assert (patient["gender"], patient.get("birthDate")) == ("unknown", None)
    assert resources(bundle, "tumor-marker-test")[0]["valueQuantity"]["comparator"] == "<"
    assert resources(bundle, "ecog-performance-status")[0]["valueInteger"] == 0


def test_a_record_with_no_cancer_has_no_condition(bundle_of):
    bundle = bundle_of(tumorboard.review(Document("knee.txt", "Left knee radiograph. No fracture.")))
    assert [entry["resource"]["resourceType"] for entry in bundle["entry"]] == ["Patient", "DocumentReference"]


def test_a_quote_is_not_markdown(bundle_of):
    bundle = bundle_of(review("CT chest. Right upper lobe carcinoma <b>[x](y)</b> \x07 measuring 2.6 cm."))
    notes = " ".join(note["text"] for note in resources(bundle, STAGE_PROFILES[0])[0]["note"])
    assert r"\<b\>\[x\](y)\</b\>" in notes
    assert "\x07" not in notes


def test_ids_are_stable_and_differ_between_patients(bundle_of, reviewed, examples):
    again = bundle_of(tumorboard.review(examples / "progression"))
    assert bundle_of(reviewed("progression")) == again
    assert bundle_of(reviewed("after-surgery"))["entry"][0]["fullUrl"] != again["entry"][0]["fullUrl"]
