"""PDF and pictures. The scans are small, since OCR takes seconds for a full page."""

import io
import stat
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import pytest
from PIL import Image, ImageFilter, ImageOps

from tumorboard.intake import read_patient

from .writers import b64, new_pdf, pdf, saved, scan, zipped

SLIP = (110, 45)
TEXT = "Right upper lobe mass, 3.4 cm.\nThere is no chest wall invasion."
LEFT = [
    "The right upper lobe holds a mass and there is no",
    "invasion of the chest wall or of the diaphragm, and",
    "the fissures are intact throughout their length.",
]
RIGHT = [
    "The liver and both adrenal glands are normal and",
    "there is no lesion in any of the bones that were",
    "included in the field of view of this examination.",
]
FORM = [("Pleural invasion:", "Not identified"), ("Tumor size", "3.4 cm"), ("Margins:", "Negative")]
FORM_TEXT = "Pleural invasion: Not identified\nTumor size: 3.4 cm\nMargins: Negative\n"


def columns(left, right):
    """Each column is drawn whole, as a form draws its labels and then its values."""
    document = new_pdf()
    document.add_page(format=(210, 45))
    for x, lines in ((10, left), (110, right)):
        for row, line in enumerate(lines):
            document.text(x, 15 + 6 * row, line)
    return bytes(document.output())


def quote(document, words):
    start = document.text.index(words)
    return document.quote(start, start + len(words))


@pytest.fixture(scope="module")
def slip():
    return scan(pdf(TEXT, size=(110, 60)))[0]


def test_a_quote_knows_its_page(read):
    [document] = read(pdf("First page.", "", "Third page.\n\nNew paragraph.\nSame paragraph.")).documents
    assert document.text == "First page.\nThird page.\n\nNew paragraph.\nSame paragraph.\n"
    assert [quote(document, words).page for words in ("First", "Third")] == [1, 3]


def test_a_chinese_text_layer(text_of, chinese_font):
    assert text_of(pdf("右肺上叶肿块，3.4×2.1cm。", font=chinese_font)) == "右肺上叶肿块，3.4×2.1cm。\n"


@pytest.mark.parametrize("ocr", ["never", "force"])
def test_a_value_stays_with_its_label_and_prose_with_its_column(text_of, ocr):
    assert text_of(columns(*zip(*FORM, strict=True)), ocr=ocr) == FORM_TEXT
    assert text_of(columns(LEFT, RIGHT), ocr=ocr).splitlines() == LEFT + RIGHT


@pytest.mark.parametrize("lines", [2, 3])
def test_a_label_centred_beside_a_wrapped_cell_does_not_break_its_sentence(text_of, lines):
    document = new_pdf()
    document.add_page(format=(150, 45))
    document.text(10, 15 + 2.5 * (lines - 1), "Comment")
    for row, line in enumerate(LEFT[:lines]):
        document.text(50, 15 + 5 * row, line)
    assert text_of(bytes(document.output()), ocr="force").strip() == "Comment: " + "\n".join(LEFT[:lines])


def test_a_footnote_mark_is_not_one_more_digit(text_of):
    document = new_pdf()
    document.add_page()
    document.write_html("M1c<sup>2</sup>, 8<sup>th</sup> edition")
    assert text_of(bytes(document.output())) == "M1c^2, 8th edition\n"


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_form_drawn_sideways(text_of, angle):
    document = new_pdf()
    document.add_page()
    with document.rotation(angle, 100, 140):
        for column, x in enumerate((60, 120)):
            for row, cells in enumerate(FORM):
                document.text(x, 130 + 6 * row, cells[column])
    assert text_of(bytes(document.output())) == FORM_TEXT


def test_a_page_drawn_in_overlapping_strips(text_of):
    document = new_pdf()
    document.add_page()
    for skipped, shown in (("", "There is no inva"), ("There is ", "no invasion at all.")):
        document.text(10 + document.get_string_width(skipped), 20, shown)
        for row in range(8):
            document.text(10, 40 + 6 * row, f"Line {row} left")
    assert text_of(bytes(document.output())).split("\n")[:4] == [
        "There is no invasion at all.",
        "",
        "Line 0 left",
        "Line 1 left",
    ]


def test_many_threads_may_read_at_once(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(*[TEXT] * 5))
    with ThreadPoolExecutor(8) as pool:
        texts = set(pool.map(lambda _: read_patient([tmp_path]).documents[0].text, range(40)))
    assert texts == {f"{TEXT}\n" * 5}


@pytest.mark.parametrize("turns", range(4))
def test_a_scan_is_read_whichever_way_up_and_a_quote_has_its_box(read, slip, turns):
    image = slip.rotate(90 * turns, expand=True)
    [document] = read(saved(image, "PNG")).documents
    assert document.text.strip() == TEXT
    box = quote(document, TEXT).box
    ink = ImageOps.invert(image).point(lambda value: 255 * (value > 128)).getbbox()
    assert box == pytest.approx([edge / size for edge, size in zip(ink, image.size * 2, strict=True)], abs=0.04)


def photo(image):
    exif = Image.Exif()
    exif[0x0112] = 6  # held sideways
    crooked = ImageOps.colorize(image.rotate(4, Image.Resampling.BICUBIC, fillcolor=250), "#222", "#cba")
    return saved(crooked.rotate(90, expand=True), "JPEG", exif=exif, quality=70)


def transparent(image):
    ink = Image.new("RGBA", image.size, "black")
    ink.putalpha(ImageOps.invert(image))
    return saved(ink, "PNG")


def pasted_into_word(image):
    document = docx.Document()
    document.add_picture(io.BytesIO(saved(image, "PNG")), width=docx.shared.Inches(6))
    return saved(document)


def pasted_into_old_word(image):
    shape = '<shape style="width:432pt;height:3in"><imagedata id="r1"/></shape>'
    relations = '<Relationships><Relationship Id="r1" Target="media/1.png"/></Relationships>'
    parts = {"document.xml": f"<body>{shape}</body>", "_rels/document.xml.rels": relations}
    return zipped({f"word/{name}": part for name, part in (parts | {"media/1.png": saved(image, "PNG")}).items()})


def pasted_into_rtf(image):
    """As Word writes it: with an id beside the data, and a second copy for older readers."""
    size, digits = r"\picwgoal8640\pichgoal4320", textwrap.fill(saved(image, "PNG").hex(), 127)
    picture = rf"{{\*\shppict{{\pict{size}\pngblip{{\*\blipuid 0a1b}}{digits}}}}}"
    return rf"{{\rtf1 {picture}{{\nonshppict{{\pict{size}\wmetafile8 0100}}}}}}"


PICTURES = {
    "phone photo": photo,
    "transparent": transparent,
    "16 bits": lambda image: saved(image.convert("I").point(lambda value: value * 256).convert("I;16"), "PNG"),
    "fax": lambda image: saved(
        image.resize((image.width, image.height // 2)).convert("1", dither=Image.Dither.NONE),
        "TIFF",
        compression="group4",
        dpi=(200, 100),
    ),
    "scanned PDF": lambda image: pdf(image, size=(110, 60)),
    "pasted into Word": pasted_into_word,
    "pasted into an older Word": pasted_into_old_word,
    "pasted into RTF": pasted_into_rtf,
    "pasted into HTML": lambda image: f'<html><img src="data:image/png;base64,{b64(saved(image, "PNG"))}"></html>',
}


@pytest.mark.parametrize("write", PICTURES.values(), ids=PICTURES)
def test_kinds_of_picture(text_of, slip, write):
    assert text_of(write(slip)).strip() == TEXT


def test_a_photo_in_heic(text_of):
    assert text_of(Path(__file__).with_name("photo.heic").read_bytes()) == "Lung mass, 3.4 cm.\n"


def test_digits_that_could_be_one_size_or_two_numbers_are_flagged(read):
    [image] = scan(pdf("Node at station 4 8 mm across.", size=SLIP))
    assert read(saved(image, "PNG")).warnings == ("report has a size that OCR may have split in two (page 1).",)


def test_a_chinese_scan(text_of, chinese_font):
    [image] = scan(pdf("右肺上叶肿块，未见胸壁侵犯。", font=chinese_font, size=SLIP))
    assert text_of(saved(image, "PNG")) == "右肺上叶肿块，未见胸壁侵犯。\n"


def test_each_page_of_a_tiff_and_a_doubt_for_the_blurred_but_not_the_blank(read, slip):
    blank, blurred = Image.new("L", slip.size, 255), slip.filter(ImageFilter.GaussianBlur(9))
    patient = read(saved(blank, "TIFF", save_all=True, append_images=[slip.copy(), blurred]))
    assert quote(patient.documents[0], "3.4 cm").page == 2
    assert patient.warnings == ("report has a picture in which no text was found (page 3).",)


def test_typed_and_scanned_pages_in_one_pdf(read, slip):
    content = pdf("Cover letter.", slip, size=(110, 60))
    [document] = read(content).documents
    assert (quote(document, "Cover").box, quote(document, "3.4 cm").page) == (None, 2)

    patient = read(content, ocr="never")
    assert patient.documents[0].text == "Cover letter.\n"
    assert [(s.name, s.detail.endswith("OCR is turned off.")) for s in patient.skipped] == [("report, page 2", True)]


def test_a_fax_line_does_not_pass_for_the_text_of_a_scan(text_of, slip):
    document = new_pdf()
    document.add_page(format=(110, 60))
    document.image(slip, 0, 0, 110, 60)
    document.text(5, 55, "Received by fax")
    assert text_of(bytes(document.output())) == f"Received by fax\n\n{TEXT}\n"


def test_a_scanners_own_text_layer_is_used_unless_ocr_is_forced(read, text_of, slip):
    document = new_pdf()
    document.add_page(format=(110, 60))
    document.image(slip, 0, 0, 110, 60)
    document.text_mode = "INVISIBLE"
    document.text(11, 15, "Rlght upper lobe")
    [layer] = read(content := bytes(document.output())).documents
    assert quote(layer, "Rlght").box[:2] == pytest.approx((0.1, 0.19), abs=0.02)
    assert text_of(content, ocr="force").strip() == TEXT


@pytest.mark.parametrize("appearance", [b"/AP<</N 6 0 R>>", b"/DA(/F 10 Tf 0 g)"], ids=["drawn", "not drawn"])
def test_a_filled_in_form_field_is_read(text_of, appearance):
    assert text_of(FILLED_FORM.replace(b"/AP<</N 6 0 R>>", appearance)) == "Invasion: Not identified\n"


@pytest.mark.parametrize(("kind", "words"), [(b"StrikeOut", "struck-out text"), (b"Text", "sticky note")])
def test_marks_on_a_pdf_are_flagged(read, kind, words):
    assert words in read(FILLED_FORM.replace(b"Widget", kind)).warnings[0]


FILLED_FORM = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R]/DR 7 0 R>>>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Annots[5 0 R]/Resources 7 0 R>> endobj
4 0 obj <</Length 40>> stream
BT /F 10 Tf 10 52 Td (Invasion:) Tj ET
endstream endobj
5 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(Not identified)/F 4/Rect[100 50 200 65]/AP<</N 6 0 R>>>> endobj
6 0 obj <</Subtype/Form/BBox[0 0 100 15]/Resources 7 0 R/Length 43>> stream
BT /F 10 Tf 2 2 Td (Not identified) Tj ET
endstream endobj
7 0 obj <</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>> endobj
trailer <</Root 1 0 R>>
%%EOF"""


def test_the_cache_is_private_used_and_optional(read, text_of, slip, cache_home):
    content = saved(slip, "PNG")
    fresh = read(content, cache=False).documents
    assert not list(cache_home.iterdir())

    assert read(content).documents == read(content).documents == fresh
    [entry] = cache_home.glob("tumorboard/ocr/*")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [0o700, 0o600]

    entry.write_text(entry.read_text().replace("Right", "Cached"))
    assert text_of(content).startswith("Cached")
    entry.write_text("{")
    assert text_of(content).startswith("Right")


def test_without_the_extra_a_scan_says_what_to_install(refusal, slip, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    for content in (saved(slip, "PNG"), pdf(slip)):
        assert 'pip install ".[ocr]"' in refusal(content)


def test_a_blank_picture_is_named(refusal):
    assert "no text was found" in refusal(saved(Image.new("L", (300, 200), 255), "PNG"))
