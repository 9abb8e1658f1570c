"""DOCX, RTF, HTML and plain XML: the text is what a person would see."""

import docx
import pytest

from .writers import bundle, saved, zipped


def word_body(xml):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'<document xmlns="{space}"><body>{xml}</body></document>'})


def run(text, style=""):
    return f"<r><rPr>{style}</rPr><t>{text}</t></r>"


def sentence(middle):
    return word_body(f"<p>{run('There is ')}{middle}{run('invasion')}</p>")


def rtf(body):
    return r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fnil\fcharset134 SimSun;}}" + body + "}"


def html(body, head=""):
    return f"<!DOCTYPE html><html><head><title>Viewer</title>{head}</head><body>{body}</body></html>"


SEEN = {
    "docx insertion": (sentence(f"<ins>{run('no ')}</ins>"), "There is no invasion"),
    "docx content control": (sentence(f"<sdt><sdtContent>{run('no ')}</sdtContent></sdt>"), "There is no invasion"),
    "docx deletion": (sentence("<del><r><delText>no </delText></r></del>"), "There is invasion"),
    "docx moved away": (sentence(f"<moveFrom>{run('no ')}</moveFrom>"), "There is invasion"),
    "docx hidden": (sentence(run("no ", "<vanish/>")), "There is invasion"),
    "docx hiding turned off": (sentence(run("no ", '<vanish val="0"/>')), "There is no invasion"),
    "docx footnote mark": (word_body(f"""<p>{run("pT2")}{run("1", '<vertAlign val="superscript"/>')}</p>"""), "pT2^1"),
    "docx symbol": (word_body(f'<p>{run("3")}<r><sym font="Symbol" char="F0B4"/></r>{run("2")}</p>'), "3×2"),
    "docx tick boxes": (
        word_body(f"<p><checkBox><checked/></checkBox>{run('Yes ')}<checkBox/>{run('No')}</p>"),
        "☒Yes ☐No",
    ),
    "docx text box, once": (
        word_body(f"<Choice><p>{run('Mass')}</p></Choice><Fallback><p>{run('Mass')}</p></Fallback>"),
        "Mass",
    ),
    "rtf escapes": (rtf(r"3.4 \'d7 2 cm\par 5 \u181?m"), "3.4 × 2 cm\n5 µm"),
    "rtf Chinese font": (rtf(r"{\f1\'d3\'d2\'b7\'ce} 3\'d72"), "右肺 3×2"),
    "rtf deletion": (rtf(r"There is {\deleted no \u181?}invasion"), "There is invasion"),
    "rtf hidden": (rtf(r"There is \v no \v0 invasion"), "There is invasion"),
    "rtf header": (rtf(r"{\header Patient: Ada Fictional\par}Mass"), "Patient: Ada Fictional\nMass"),
    "rtf footnote mark": (rtf(r"M1c{\super 2}, 8{\super th}"), "M1c^2, 8th"),
    "html footnote mark": (html("M1c<sup>2</sup>, 8<sup>th</sup>"), "M1c^2, 8th"),
    "rtf picture": (rtf(r"{\pict\bin3 }{\}Mass"), "Mass"),
    "rtf link": (rtf(r'{\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt{Mass}}}'), "Mass"),
    "rtf table": (rtf(r"\trowd\intbl Size\cell 3 cm\cell\row\pard Done"), "Size: 3 cm\nDone"),
    "html blocks": (html("<h1>CT</h1><p>No\n  <b>in</b>vasion<br>3 &times; 2&nbsp;cm"), "CT\n\nNo invasion\n3 × 2 cm"),
    "html unseen": (html('<script>x()</script><p style="display: none">Invasion</p>Mass'), "Mass"),
    "html preformatted": (html("<pre>A:  1\nB:  2</pre>"), "A:  1\nB:  2"),
    "html list": (html("<ul><li>Mass<li><p>Nodes</p></ul>"), "- Mass\n- Nodes"),
    "html form": (html("<input type=checkbox checked>Yes <select><option>A<option selected>B</select>"), "☒ Yes B"),
    "html bare less-than": (html("<p>PD-L1 <1%, size < 3 cm</p>"), "PD-L1 <1%, size < 3 cm"),
    "html fragment": ("<p>Mass</p>", "Mass"),
    "html unclosed tags": (html("<font>x " * 3000 + "Mass"), "x " * 3000 + "Mass"),
    "html declared charset": (html("右肺", '<meta charset="gb2312">').encode("gbk"), "右肺"),
    "html stale charset": (html("3×2", '<meta charset="windows-1252">').encode(), "3×2"),
    "html tables": (
        html("<table><tr><td>Size<td>3 cm<tr><td>Side:<td>Left<tr><td>4R<td><td>0/3<tr><td>1.<td>Mass</table>"),
        "Size: 3 cm\nSide: Left\n4R |  | 0/3\n1. Mass",
    ),
    "xml": ('<?xml version="1.0"?><report><tumorSize>3 cm</tumorSize></report>', "report:\ntumor Size: 3 cm"),
    "xml in GB18030": ('<?xml version="1.0" encoding="GB18030"?><所见>右肺</所见>'.encode("gb18030"), "所见: 右肺"),
}


@pytest.mark.parametrize(("content", "text"), SEEN.values(), ids=SEEN)
def test_the_text_is_what_a_person_sees(read, content, text):
    patient = read(content)
    assert ([document.text for document in patient.documents], patient.warnings) == ([text], ())


STRUCK = {
    "docx": sentence(run("no ", "<strike/>")),
    "rtf": rtf(r"There is {\strike no }invasion"),
    "html": html("There is <s>no </s>invasion"),
}


@pytest.mark.parametrize("content", STRUCK.values(), ids=STRUCK)
def test_struck_out_text_is_left_out_with_a_warning(read, content):
    patient = read(content)
    assert patient.documents[0].text == "There is invasion"
    assert patient.warnings == ("report has struck-out text, which was left out.",)


PICTURES = {
    "html link": (html('Mass<img src="page2.png">'), "only a link"),
    "html strip": (html('Mass<img src="a.png" style="width: 100%; height: 40px">'), "only a link"),
    "html frame": (html('Mass<iframe src="report.pdf"></iframe>'), "only a link"),
    "html inline": (html('Mass<img width=600 src="data:image/png;base64,iVBORw0KGgo">'), "OCR is turned off"),
    "html damaged": (html('Mass<img width=600 src="data:image/png;base64,i">'), "damaged"),
    "html small": (html('Mass<img src="a.png" width="180" height="60">'), None),
    "html logo": (html('Mass<img src="img/Logo.png">'), None),
    "html hidden": (html('Mass<div hidden><img src="page2.png"></div>'), None),
    "rtf metafile": (rtf(r"Mass{\pict\wmetafile8\picwgoal8640\pichgoal4320 0100}"), "cannot be read"),
    "rtf binary": (rtf(r"Mass{\pict\pngblip\picw1600\pich900\bin2 ab}"), "cannot be read"),
    "rtf scaled down": (rtf(r"Mass{\pict\picwgoal8640\pichgoal4320\picscalex20\picscaley20 0100}"), None),
    "rtf letterhead": (rtf(r"{\header{\pict\picwgoal8640\pichgoal1440 0100}}Mass"), None),
}


@pytest.mark.parametrize(("content", "cause"), PICTURES.values(), ids=PICTURES)
def test_a_picture_that_could_hold_text_is_never_dropped_in_silence(read, content, cause):
    patient = read(content, ocr="never")
    assert [document.text for document in patient.documents] == ["Mass"]
    assert [(left.name, cause in left.detail) for left in patient.skipped] == [("report, picture 1", True)] * bool(
        cause
    )


NARRATIVES = {
    "fhir": bundle({"resourceType": "DiagnosticReport", "text": {"div": '<div>Mass<img src="#scan"/></div>'}}),
    "cda": "<ClinicalDocument><section><text>Mass<renderMultiMedia/></text></section></ClinicalDocument>",
}


@pytest.mark.parametrize("content", NARRATIVES.values(), ids=NARRATIVES)
def test_a_picture_in_a_narrative_gives_a_warning(read, content):
    assert read(content).warnings == ("report has a picture, which was not read.",)


def test_a_word_file_keeps_its_header_tables_and_order(text_of):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Patient: Ada Fictional"
    document.add_paragraph("Before")
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(0, 2)).text = "Synoptic report"
    table.cell(1, 0).merge(table.cell(1, 1)).text = "Pleural invasion"
    table.cell(1, 2).text = "Not identified"
    for cell, text in zip(table.rows[2].cells, ["Station 7", "0", "3"], strict=True):
        cell.text = text
    document.add_paragraph("After")
    assert text_of(saved(document)) == (
        "Patient: Ada Fictional\n\nBefore\nSynoptic report\nPleural invasion: Not identified\nStation 7 | 0 | 3\nAfter"
    )


def test_a_page_that_stops_short_is_flagged(read):
    assert "may be cut short" in read("<html><body><p>There is no").warnings[0]
