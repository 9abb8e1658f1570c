import datetime
import json

import pytest

from .writers import b64, bundle, pdf

PATIENT = {
    "resourceType": "Patient",
    "id": "p",
    "name": [{"given": ["Ada"], "family": "Fictional"}],
    "birthDate": "1958-02-03",
    "identifier": [{"value": "9"}, {"type": {"coding": [{"code": "MR"}]}, "value": "4711"}],
}
HEADER = "Patient: Ada Fictional\nMRN: 4711\nDOB: 1958-02-03\nReport: CT chest\nDate: 2024-03-01\n\n"


def report(**fields):
    return {
        "resourceType": "DiagnosticReport",
        "status": "final",
        "code": {"text": "CT chest"},
        "subject": {"reference": "urn:uuid:p"},
        "effectiveDateTime": "2024-03-01T23:30:00-05:00",
    } | fields


def reference(attachment, **fields):
    return report(resourceType="DocumentReference", status="current", content=[{"attachment": attachment}]) | fields


def observation(id, label, **fields):
    return {"resourceType": "Observation", "id": id, "code": {"text": label}} | fields


def cda(body, head="", id="1"):
    return f"""<?xml version="1.0"?><ClinicalDocument xmlns="urn:hl7-org:v3"><id root="1.2" extension="{id}"/>{head}
      <title>CT chest</title><effectiveTime value="20240301120000"/>
      <recordTarget><patientRole><id root="1.3" extension="4711"/><patient>
        <name><given>Ada</given><family>Fictional</family></name><birthTime value="19580203"/>
      </patient></patientRole></recordTarget><component>{body}</component></ClinicalDocument>"""


def section(text, more=""):
    return f"<structuredBody><component><section>{more}<text>{text}</text></section></component></structuredBody>"


RESULTS = [
    report(result=[{"reference": "Observation/a"}, {"reference": "Observation/c"}], conclusion="Mass."),
    observation("a", "Size", valueQuantity={"value": 3.4, "unit": "cm"}, hasMember=[{"reference": "urn:uuid:b"}]),
    observation("b", "Invasion", valueBoolean=False, hasMember=[{"reference": "Observation/a"}]),
    observation("c", "Metastasis", valueBoolean=True, status="entered-in-error"),
]
FHIR_XML = """<DiagnosticReport xmlns="http://hl7.org/fhir"><contained><Patient><id value="p"/>
  <identifier><value value="4711"/></identifier><name><text value="Ada Fictional"/></name>
  <birthDate value="1958-02-03"/></Patient></contained><code><text value="CT chest"/></code>
  <subject><reference value="#p"/></subject><issued value="2024-03-01"/><conclusion value="Mass."/>
  </DiagnosticReport>"""
BODIES = {
    "conclusion, not its echo": (bundle(PATIENT, report(conclusion="Mass.", text={"div": "<p>Echo</p>"})), "Mass."),
    "narrative as a last resort": (bundle(PATIENT, report(text={"div": "<div><p>Mass.</p></div>"})), "Mass."),
    "results that loop": (bundle(PATIENT, *RESULTS), "Size: 3.4 cm\nInvasion: no\n\nCONCLUSION:\nMass."),
    "two forms of one report": (
        bundle(PATIENT, report(presentedForm=[{"data": b64("A mass.")}, {"data": b64(pdf("A mass."))}])),
        "A mass.",
    ),
    "declared charset": (
        bundle(PATIENT, reference({"contentType": "text/plain; charset=GB18030", "data": b64("女".encode("gbk"))})),
        "女",
    ),
    "binary in the bundle": (
        bundle(PATIENT, reference({"url": "Binary/b"}), {"resourceType": "Binary", "id": "b", "data": b64("Mass.")}),
        "Mass.",
    ),
    "nested bundle": (bundle(PATIENT, json.loads(bundle(report(conclusion="Mass.")))), "Mass."),
    "a resource a line": (
        "\n".join(map(json.dumps, [PATIENT, report(conclusion="Mass.", subject={"reference": "Patient/p"})])),
        "Mass.",
    ),
    "pasted from a page": (f"```json\n{bundle(PATIENT, report(conclusion='Mass.'))}\n```\n", "Mass."),
    "FHIR in XML": (FHIR_XML, "Mass."),
    "CDA narrative": (
        cda(section("<paragraph>No\n <content>chest</content> wall<br/>Mass</paragraph>", "<title>Findings</title>")),
        "Findings:\nNo chest wall\nMass",
    ),
    "CDA deletion": (cda(section('There is <content revised="delete">no </content>mass')), "There is mass"),
    "CDA table": (cda(section("<table><tbody><tr><td>Size</td><td>3 cm</td></tr></tbody></table>")), "Size: 3 cm"),
    "CDA entries": (cda(section("Mass.", "<entry><act><text>Coded</text></act></entry>")), "Mass."),
    "CDA around a PDF": (
        cda(f'<nonXMLBody><text representation="B64">\n{b64(pdf("Mass."))}\n</text></nonXMLBody>'),
        "Mass.",
    ),
}


@pytest.mark.parametrize(("content", "body"), BODIES.values(), ids=BODIES)
def test_the_report_and_whose_it_is(read, content, body):
    patient = read(content)
    [document] = patient.documents
    assert document.text.strip() == HEADER + body
    assert (document.date, document.kind) == (datetime.date(2024, 3, 1), "CT chest")
    assert patient.warnings == patient.skipped == ()


def test_observations_and_conditions_outside_any_report(text_of):
    stage = observation("t", "", code={"coding": [{"code": "21905-5"}]}, valueCodeableConcept={"text": "cT3"})
    conditions = [
        {"resourceType": "Condition", "code": {"text": name}, "verificationStatus": {"coding": [{"code": status}]}}
        for name, status in [("lung cancer", "provisional"), ("metastasis", "refuted")]
    ]
    assert text_of(bundle(stage, *conditions)) == "Clinical T category: cT3\nDiagnosis: possible lung cancer"


def relation(code):
    old = reference({"data": b64("old")}, id="1")
    relates = [{"code": code, "target": {"reference": "DocumentReference/1"}}]
    return bundle(old), bundle(reference({"data": b64("new")}, id="2", relatesTo=relates))


def cda_relation(code):
    parent = f'<relatedDocument typeCode="{code}"><parentDocument><id root="1.2" extension="1"/></parentDocument>'
    return cda(section("old")), cda(section("new"), f"{parent}</relatedDocument>", id="2")


def reports(old, new):
    return bundle(report(conclusion="old", **old)), bundle(report(conclusion="new", **new))


A1, SET = {"identifier": [{"value": "A1"}]}, '<setId root="1.4"/><versionNumber value="{}"/>'
VERSIONS = {
    "amended": (reports(A1, A1 | {"status": "amended"}), ["new"]),
    "entered in error": (reports({"status": "entered-in-error"}, {}), ["new"]),
    "one id on two days": (
        reports({"id": "1"}, {"id": "1", "status": "amended", "effectiveDateTime": "2024-06-01"}),
        ["old", "new"],
    ),
    "replaces": (relation("replaces"), ["new"]),
    "appends": (relation("appends"), ["old", "new"]),
    "CDA replacement": (cda_relation("RPLC"), ["new"]),
    "CDA transformation": (cda_relation("XFRM"), ["old", "new"]),
    "CDA version": ((cda(section("old"), SET.format(9)), cda(section("new"), SET.format(10), id="2")), ["new"]),
}


@pytest.mark.parametrize(("pair", "kept"), VERSIONS.values(), ids=VERSIONS)
def test_versions(read, pair, kept):
    patient = read(dict(zip("ab", pair, strict=True)))
    assert [document.text.split()[-1] for document in patient.documents] == kept
    assert [(skipped.name, skipped.reason) for skipped in patient.skipped] == [("a", "superseded")] * (2 - len(kept))


DOUBTS = {
    "a longer export": bundle(report(conclusion="Mass."), link=[{"relation": "next"}]),
    "results that are not in the file": bundle(report(conclusion="Mass.", result=[{"reference": "Observation/x"}])),
    "preliminary": bundle(report(conclusion="Mass.", status="partial")),
    "different patients": bundle(*(report(conclusion=id, subject={"reference": f"Patient/{id}"}) for id in "ab")),
}


@pytest.mark.parametrize(("words", "content"), DOUBTS.items(), ids=DOUBTS)
def test_doubts(read, words, content):
    [warning] = read(content).warnings
    assert words in warning


def test_links_and_other_resources_are_named_as_unread(read):
    content = bundle(report(conclusion="Mass."), reference({"url": "Binary/gone"}), {"resourceType": "Procedure"})
    link, procedure = read(content).skipped
    assert "only a link" in link.detail
    assert "Procedure" in procedure.detail


SAMPLES = {
    "oru_pathology_ft.hl7": "left breast biopsy\napical axillary tissue",
    "oru_pathology_specimens.hl7": "FINAL DIAGNOSIS:\n2. Lymph node",
    "oru_echo_lf.hl7": "Emergency Department\nED Encounter",
    "mdm_replacement.hl7": "MRN: 987654321",
    "cda_chest_xray.xml": "left hilus, superiorly (diameter about 45mm)",
    "cda_embedded_pdf.xml": "Appointment of a Primary Healthcare Agent",
    "fhir_report_pdf.json": "proliferating as solid sheets,\nwithin the submucosal",
    "fhir_report_ct.json": "large tumor sphenoid/clivus",
    "mcode_staging_bundle.json": "Clinical N category: cN3 (AJCC 6th edition)",
    "mcode_tumor_size.json": "Greatest dimension: 1.2 cm",
}


@pytest.mark.parametrize(("name", "words"), SAMPLES.items(), ids=SAMPLES)
def test_published_samples(shared, text_of, name, words):
    assert text_of((shared / "interop" / name).read_bytes()).count(words) == 1
