import datetime
import re
from dataclasses import replace

import pytest

import tumorboard
from tumorboard import Document
from tumorboard.evidence import Claim, Finding, Kind, Skipped, Status
from tumorboard.pipeline.result import OtherTumour
from tumorboard.staging.stage import Conflict, Flag, Reason

PATIENTS = ("adrenal-question", "after-surgery", "progression", "chinese-alk")
HIGHLIGHTED = """marks => marks.filter(mark => getComputedStyle(mark).backgroundColor == "rgb(255, 226, 122)")
    .map(mark => mark.textContent).join("")"""


def review(*texts, **options):
    return tumorboard.review([Document(f"{n}.txt", text) for n, text in enumerate(texts, 1)], **options)


def test_a_click_shows_the_quote_highlighted_and_keeps_the_claim_in_sight(opened, reviewed):
    result = reviewed("adrenal-question")
    page = opened(result)
    assert page.eval_on_selector_all("mark", HIGHLIGHTED) == ""
    claim = page.locator(".sheet .categories a.claim").first
    claim.click()
    assert result.t.evidence[0].quote in page.eval_on_selector_all("mark", HIGHLIGHTED)
    for shown in (page.locator(":target"), claim):
        assert 0 <= shown.bounding_box()["y"] < page.viewport_size["height"]


def test_a_claim_with_several_quotes_leads_through_them(opened, reviewed):
    page = opened(reviewed("adrenal-question"))
    page.locator(".summary a", has_text="stage IIIB").click()
    page.locator(".onward:visible").click()
    assert page.locator(".onward:visible").inner_text().startswith("2/")


@pytest.mark.parametrize("patient", PATIENTS)
def test_every_link_lands_and_every_document_is_whole(opened, reviewed, patient):
    page = opened(reviewed(patient))
    dangling = "links => links.map(a => a.getAttribute('href')).filter(to => !document.getElementById(to.slice(1)))"
    assert page.eval_on_selector_all("a", dangling) == []
    page.eval_on_selector_all(".stop", "stops => stops.forEach(stop => stop.remove())")
    assert page.locator(".text").all_text_contents() == [document.text for document in reviewed(patient).documents]


def test_markup_in_a_report_stays_text(opened):
    markup = """</style></div><script>document.title='run'</script><img src="x.png" onerror="alert(1)"> {{ 7*7 }}"""
    text = f"Patient: Ann <b>Vale</b>\nCT chest. A 2.6 cm {markup} right upper lobe carcinoma.\n{markup}"
    result = tumorboard.review(Document(markup, text))
    page = opened(replace(result, id=markup, warnings=(markup,), skipped=(Skipped(markup, "unreadable", markup),)))
    assert page.locator("script, img").count() == 0
    assert page.title() != "run"
    assert markup in page.locator(".text").inner_text()
    assert markup in page.locator(".sheet .box").first.inner_text()


def test_what_was_left_out_or_doubted_is_on_the_first_page(opened, reviewed):
    doubts = {"skipped": (Skipped("pet.pdf", "unreadable", "it needs a password"),), "warnings": ("Two names appear.",)}
    sheet = opened(replace(reviewed("after-surgery"), **doubts)).locator(".sheet").inner_text()
    assert "pet.pdf was left out (unreadable): it needs a password" in sheet
    assert "Two names appear." in sheet


def test_an_urgent_finding_comes_before_the_stage(opened):
    page = opened(review("CT chest. A 6 cm right upper lobe carcinoma with superior vena cava obstruction."))
    assert "vena cava" in page.locator(".urgent").inner_text().lower()
    assert page.locator(".urgent").bounding_box()["y"] < page.locator(".headline").first.bounding_box()["y"]


def test_the_extent_now_leads_and_the_stage_at_diagnosis_stays(opened, reviewed):
    page = opened(reviewed("progression"))
    assert page.locator(".sheet .group").inner_text() == "IVB"
    assert "IVA" in page.locator(".sheet p", has_text="At diagnosis").inner_text()


def test_a_supposition_never_reads_as_a_finding(opened):
    result = review("CT chest. A 3 cm right upper lobe adenocarcinoma with multiple liver and bone metastases.")
    page = opened(result)
    assert any("ALK" in branch.condition.en for branch in result.plan.branches)
    for part in (".sheet", ".basis"):
        assert "If ALK fusion" in page.locator(part).inner_text()


def test_a_second_cancer_a_conflict_and_unread_text_are_shown(opened, reviewed):
    result = reviewed("after-surgery")
    words = (result.documents[0].quote(0, 9),)
    doubts = {
        "flags": tuple(Flag(Reason.CONFLICT, why, words) for why in ("the first doubt", "the second doubt")),
        "conflicts": (Conflict("t", "two readings", (result.t, replace(result.t, value="T3"))),),
    }
    page = opened(
        replace(
            result,
            stage=replace(result.stage, **doubts),
            other_tumours=(OtherTumour("breast", Claim("breast cancer", Status.SHOWN, "named", words)),),
            findings=(Finding(Kind.UNREAD, (result.documents[0].quote(10, 17),), value="sentence"),),
        )
    )
    sheet, basis = (page.locator(part).inner_text() for part in (".sheet", ".basis"))
    for expected in ("breast cancer", "Needs review", "Conflict: the first doubt and 1 more"):
        assert expected in sheet
    for expected in ("the second doubt", "pT3", "“PATIENT”"):
        assert expected in basis


def test_a_study_that_a_letter_mentions_is_not_made_fresh_by_it(opened):
    report = Document("ct.txt", "CT chest with contrast. A 3 cm left lung carcinoma.", datetime.date(2026, 1, 5))
    letter = Document(
        "letter.txt", "Dear Dr Oak, I saw her in clinic. The CT showed a mass.", datetime.date(2026, 12, 1)
    )
    study = opened(tumorboard.review(report, letter)).locator(".study", has_text="CT")
    assert " ".join(study.inner_text().split()) == "CT 5 Jan 2026 49 weeks old"


UNTITLED = {"pet_ct.pdf": "PET", "头颅MR.pdf": "MRI", "Mr Oak.pdf": "Imaging", "0001.pdf": "Imaging"}


@pytest.mark.parametrize(("name", "kind"), UNTITLED.items())
def test_a_scan_with_no_title_is_still_listed_and_goes_stale(opened, name, kind):
    text = "FINDINGS: A 3 cm left upper lobe mass. No lymphadenopathy.\nIMPRESSION: Lung carcinoma."
    study = opened(tumorboard.review(Document(name, text, datetime.date(2026, 1, 5)))).locator(".study")
    assert " ".join(study.inner_text().split()) == f"{kind} 5 Jan 2026 49 weeks old"


def test_the_stage_before_surgery_is_shown_and_its_doubts_are_not_raised_again(opened):
    scan = "CT chest. A 5.5 cm left lower lobe carcinoma. Indeterminate subcarinal node. No distant metastases."
    resection = "Lung, left lower lobe, lobectomy: adenocarcinoma, 3.4 cm. Station 7 lymph nodes: negative (0/3)."
    result = review(scan, resection)
    assert result.clinical.needs_review
    page = opened(result)
    assert "cT3 cN0 cM0" in page.locator(".sheet p", has_text="Before surgery").inner_text()
    assert "Needs review" not in page.locator("main").inner_text()


def test_a_record_with_no_cancer_still_has_a_page(opened):
    result = review("Left knee radiograph. No fracture.")
    page = opened(result)
    assert result.reason in page.locator(".sheet").inner_text()
    assert page.locator("svg").count() == 0


@pytest.mark.parametrize(("days", "stale"), [(56, []), (57, ["CT"]), (400, ["MRI", "PET", "CT"])])
def test_a_scan_is_stale_after_eight_weeks_and_tissue_never(opened, reviewed, days, stale):
    meeting = datetime.date(2026, 11, 12) + datetime.timedelta(days)
    page = opened(reviewed("adrenal-question"), meeting=meeting)
    assert page.locator(".study:has(.stale):not(:has-text('mentioned')) b").all_inner_texts() == stale


def test_the_diagram_draws_each_finding_on_the_patients_own_side(opened, reviewed):
    page = opened(reviewed("adrenal-question"))

    def drawn(selector):
        return page.eval_on_selector_all(
            f"svg {selector}",
            """shapes => shapes.map(shape => {
                const box = shape.getBBox(), middle = box.x + box.width / 2;
                return [shape.dataset.station ?? shape.dataset.site, middle < 150 ? "R" : middle > 150 ? "L" : ""]
            })""",
        )

    assert drawn("[data-site=tumour]") == [["tumour", "R"]]
    assert drawn("[data-station$=involved]") == [["4 involved", "R"], ["7 involved", ""], ["10 involved", "R"]]
    assert drawn("[data-site][stroke-dasharray]") == [["adrenal left", "L"]]


def test_the_diagram_invents_no_place(opened):
    page = opened(review("Lung, needle biopsy: adenocarcinoma.", site="lung"))
    assert page.locator("svg").count() == 1
    assert page.locator("[data-site=tumour], [data-station$=involved]").count() == 0


def test_the_chinese_page_translates_labels_and_places(opened, reviewed):
    page = opened(reviewed("chinese-alk"), language="zh")
    sheet = page.locator(".sheet").inner_text()
    for expected in ("闻秋棠", "52岁女性", "左肺下叶", "第7组（隆突下）", "治疗方案", "2026年11月30日"):
        assert expected in sheet
    assert page.locator("html").get_attribute("lang") == "zh-Hans"


@pytest.mark.parametrize("patient", PATIENTS)
def test_the_chinese_page_explains_the_stage_in_chinese(opened, reviewed, patient):
    page = opened(reviewed(patient), language="zh")
    explained = page.locator(".categories a.claim, #check a.claim, #stages li a.claim").all_inner_texts()
    assert explained
    assert [text for text in explained if re.search("[a-z]{3}", re.sub(r"\S+\.txt", "", text))] == []


def test_a_phone_needs_no_sideways_scrolling(opened, reviewed):
    page = opened(reviewed("adrenal-question"))
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_an_unknown_language_is_refused_and_nothing_is_written(reviewed, tmp_path):
    with pytest.raises(tumorboard.BadUsage, match="fr"):
        tumorboard.save(reviewed("after-surgery"), tmp_path / "page.html", language="fr")
    assert list(tmp_path.iterdir()) == []
