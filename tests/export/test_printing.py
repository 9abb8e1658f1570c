import ctypes.util
import shutil
import subprocess
import sys

import pypdfium2
import pytest

import tumorboard
from tumorboard import Document

FIRST_PAGES = {
    "adrenal-question": (
        "en",
        ["Imogen Thackeray", "EX-104233", "14 March 1962", "be biopsied", "cT2b cN2b cM0", "exon 19", "FEV1",
         "diabetes", "aims at cure", "24 Nov 2026", "LAURA", "Could still be IVA", "Board decision", "No regulator"],
    ),
    "after-surgery": ("en", ["Tobias Renwick", "pT2a pN1", "Board decision", "No regulator"]),
    "progression": ("en", ["Extent now", "At diagnosis", "pembrolizumab", "Board decision", "No regulator"]),
    "chinese-alk": ("zh", ["闻秋棠", "IVB", "ALK", "讨论结论", "监管机构"]),
}  # fmt: skip


@pytest.fixture
def pango(require):
    require(ctypes.util.find_library("pangoft2-1.0"), "Pango")


@pytest.fixture(params=["chromium", "weasyprint"])
def printed(request):
    """The text of each printed page."""

    def by_chromium(result, language):
        return request.getfixturevalue("opened")(result, language=language).pdf(prefer_css_page_size=True)

    def by_weasyprint(result, language):
        request.getfixturevalue("pango")
        return request.getfixturevalue("save")(result, "page.pdf", language).read_bytes()

    printer = by_chromium if request.param == "chromium" else by_weasyprint
    return lambda *choices: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(printer(*choices))]


def squeezed(text):
    return "".join(text.lower().split())


@pytest.mark.parametrize("patient", FIRST_PAGES)
def test_the_first_printed_page_holds_the_whole_case(printed, reviewed, require, patient):
    language, expected = FIRST_PAGES[patient]
    if language == "zh":
        require(shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"]), "a Chinese font")
    first, *rest = printed(reviewed(patient), language)
    assert [words for words in expected if squeezed(words) not in squeezed(first)] == []
    assert all(reviewed(patient).profile.record_number.value in page for page in rest)
    last_words = reviewed(patient).documents[-1].text.split()[-1][-5:]
    assert squeezed(last_words) in squeezed("".join(rest))


@pytest.mark.usefixtures("pango")
def test_a_letter_that_no_font_has_is_an_error_and_not_a_box(save, tmp_path, caplog):
    rare = "\U00030edd\U00011f12\U00016e60\U0001e290"  # letters of four rare scripts
    result = tumorboard.review(Document("ct.txt", f"A 2.6 cm right upper lobe carcinoma. {rare}"))
    with pytest.raises(tumorboard.UnwritableFile, match="font"):
        save(result, "page.pdf")
    assert list(tmp_path.iterdir()) == []
    assert "notdef" not in caplog.text


def test_without_the_extra_the_message_says_what_to_install(save, reviewed, monkeypatch):
    monkeypatch.setitem(sys.modules, "weasyprint", None)
    with pytest.raises(tumorboard.MissingExtra, match=r"\[pdf\]"):
        save(reviewed("after-surgery"), "page.pdf")
