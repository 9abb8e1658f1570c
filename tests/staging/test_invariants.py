import re
import textwrap

from hypothesis import given
from hypothesis import strategies as st

import tumorboard
from tumorboard.diseases import load_disease

from .expectations import documents_of

SIZES = st.integers(6, 120)
EDITIONS = st.sampled_from((6, 7, 8, 9))
LOBES = st.sampled_from(("right upper lobe", "middle lobe", "left lower lobe"))
FINDINGS = st.lists(
    st.sampled_from(
        (
            "The tumour invades the chest wall.",
            "There is no evidence of mediastinal invasion.",
            "An enlarged subcarinal lymph node measures 17 mm.",
            "The left hilar lymph nodes are enlarged.",
            "There is no axillary or supraclavicular lymphadenopathy.",
            "There is a single liver metastasis.",
            "The left adrenal nodule is indeterminate.",
            "There is no pleural effusion.",
        )
    ),
    unique=True,
    max_size=4,
).map(" ".join)
DENIALS = st.sampled_from(
    (
        "No brain metastases.",
        "Invasion of the aorta is not seen.",
        "No enlarged contralateral mediastinal nodes.",
        "Negative for bone or adrenal metastasis.",
        "No separate tumour nodules in the other lung.",
        "未见骨转移。",
        "锁骨上未见肿大淋巴结。",
    )
)


def report(size, lobe, findings):
    return f"CT of the chest shows a {size} mm carcinoma in the {lobe}. {findings}"


REPORTS = st.builds(report, SIZES, LOBES, FINDINGS)


def tnm(*texts, edition=8):
    result = tumorboard.stage(list(documents_of(texts)), site="lung", edition=edition)
    return result.t.value, result.n.value, result.m.value


def ranks(text, edition):
    return [load_disease("lung").rules(edition).rank(category) for category in tnm(text, edition=edition)]


@given(REPORTS, st.integers(20, 90))
def test_wrapping_changes_nothing(text, width):
    assert tnm(textwrap.fill(text, width, break_long_words=False)) == tnm(text)


@given(REPORTS, st.sampled_from((str.upper, str.lower, str.title)))
def test_case_changes_nothing(text, recase):
    assert tnm(recase(text)) == tnm(text)


@given(REPORTS, st.sampled_from((" cm", "cm", " centimetres")))
def test_units_change_nothing(text, unit):
    assert tnm(re.sub(r"(\d+) mm", lambda size: f"{int(size[1]) / 10}{unit}", text)) == tnm(text)


@given(st.lists(REPORTS, min_size=2, max_size=3), st.data())
def test_the_order_of_dated_documents_changes_nothing(texts, data):
    dated = [f"[2024-03-{10 + 5 * number}] {text}" for number, text in enumerate(texts)]
    assert tnm(*data.draw(st.permutations(dated))) == tnm(*dated)


@given(REPORTS, DENIALS, EDITIONS)
def test_a_denial_raises_nothing(text, denial, edition):
    pairs = zip(ranks(f"{text} {denial}", edition), ranks(text, edition), strict=True)
    assert all(after <= before for after, before in pairs)


@given(SIZES, st.integers(1, 40), LOBES, FINDINGS, EDITIONS)
def test_a_larger_tumour_never_lowers_t(size, growth, lobe, findings, edition):
    smaller, larger = (ranks(report(mm, lobe, findings), edition)[0] for mm in (size, size + growth))
    assert smaller <= larger
