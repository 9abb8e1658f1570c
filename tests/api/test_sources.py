import pytest

import tumorboard
from tumorboard import Document

CT = "CT chest. A 2.6 cm right upper lobe carcinoma."
PET = "PET-CT. An avid subcarinal lymph node, consistent with metastasis."

WAYS = {
    "documents": lambda ct: (Document("ct.txt", CT), Document("pet.txt", PET)),
    "a list": lambda ct: ([Document("ct.txt", CT), Document("pet.txt", PET)],),
    "a path and a document": lambda ct: (ct, Document("pet.txt", PET)),
    "a string and a generator": lambda ct: (str(ct), (Document("pet.txt", text) for text in [PET])),
    "a name that repeats": lambda ct: (ct, Document("ct.txt", PET)),
}


@pytest.mark.parametrize("sources", WAYS.values(), ids=WAYS)
def test_every_kind_of_source_joins_one_record(tmp_path, sources):
    (tmp_path / "ct.txt").write_text(CT)
    result = tumorboard.stage(*sources(tmp_path / "ct.txt"), edition=8)
    texts = {document.name: document.text for document in result.documents}
    assert (result.t.value, result.n.value) == ("T1c", "N2")
    assert all(texts[quote.document][quote.start : quote.end] == quote.quote for quote in result.evidence())


@pytest.mark.parametrize("sources", [(), ([],), ("",), (b"ct.txt",), (None,), ({"name": "ct.txt"},), (f"{CT}\n{PET}",)])
def test_what_is_no_source_is_refused_without_repeating_it(sources):
    with pytest.raises(tumorboard.BadUsage) as refusal:
        tumorboard.stage(*sources)
    assert "carcinoma" not in str(refusal.value)


def test_only_a_review_has_a_plan():
    document = Document("ct.txt", CT)
    assert tumorboard.stage(document).plan is None
    assert tumorboard.review(document).plan.options


def test_every_public_name_resolves():
    assert all(getattr(tumorboard, name).__name__ == name for name in dir(tumorboard))
    assert not hasattr(tumorboard, "stages")
