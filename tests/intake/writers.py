"""A text written in each format, by other libraries than those that read it."""

import base64
import io
import json
import random
import zipfile
from pathlib import Path

import docx
import pypdfium2
from fpdf import FPDF
from PIL import Image, ImageFilter

_FONT_FOLDERS = [Path("/usr/share/fonts"), Path.home() / ".fonts", Path.home() / "Library/Fonts"]
CHINESE_FONT = next((font for folder in _FONT_FOLDERS for font in folder.rglob("wqy-microhei.ttc")), None)


def new_pdf(font=None):
    document = FPDF()
    if font:
        document.add_font("body", fname=font)
    document.set_font("body" if font else "helvetica", size=11)
    return document


def pdf(*pages, font=None, size="A4"):
    """Each page is a text, or a picture that fills it."""
    document = new_pdf(font)
    for page in pages:
        document.add_page(format=size)
        if isinstance(page, str):
            chinese = any("\u4e00" <= character <= "\u9fff" for character in page)
            document.multi_cell(0, 6, page, align="L", wrapmode="CHAR" if chinese else "WORD")
        else:
            document.image(page, 0, 0, document.w, document.h)
    return bytes(document.output())


def scan(content, tilt=0.6):
    """The pages of a PDF as a scanner gives them: 200 dpi, grey, a little crooked, soft and grainy."""
    pages = []
    for page in pypdfium2.PdfDocument(content):
        image = page.render(scale=200 / 72).to_pil().convert("L")
        image = image.rotate(tilt, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5))
        grain = Image.frombytes("L", image.size, random.Random(0).randbytes(image.width * image.height))
        pages.append(Image.blend(image, grain, 0.06))
    return pages


def saved(thing, *format, **options):
    stream = io.BytesIO()
    thing.save(stream, *format, **options)
    return stream.getvalue()


def word(text):
    document = docx.Document()
    for line in text.split("\n"):
        document.add_paragraph(line)
    return saved(document)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def b64(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


def segment(name, **fields):
    """`segment("OBR", f3="A1")` has "A1" in field 3."""
    last = max(int(key[1:]) for key in fields)
    return "|".join([name, *(fields.get(f"f{number}", "") for number in range(1, last + 1))])


def obx(value, kind="TX", label="", status="F", unit=""):
    return segment("OBX", f1="1", f2=kind, f3=label, f5=value, f6=unit, f11=status)


def message(*segments, event="ORU^R01", sent="20240305", patient="4711^^^^MR||Fictional^Ada||19580203|F", charset=""):
    header = f"MSH|^~\\&|LAB||||{sent}||{event}|1|P|2.5.1||||||{charset}"
    return "\r".join([header, f"PID|1||{patient}", *segments]) + "\r"


def oru(*content, accession="A1", test="CT^CT chest", status="F", **header):
    return message(segment("OBR", f1="1", f3=accession, f4=test, f7="20240301", f25=status), *content, **header)


def hl7(text):
    escapes = str.maketrans({"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\"})
    lines = [obx(line.translate(escapes)) for line in text.split("\n")]
    return message("OBR|1", *lines, patient="4711^^^^MR", charset="UNICODE UTF-8").encode()


def bundle(*resources, **fields):
    entries = [{"fullUrl": f"urn:uuid:{resource.get('id')}", "resource": resource} for resource in resources]
    return json.dumps({"resourceType": "Bundle", "type": "collection", "entry": entries, **fields})


def fhir(text):
    form = {"contentType": "text/plain; charset=utf-8", "data": b64(text)}
    return bundle({"resourceType": "DiagnosticReport", "status": "final", "presentedForm": [form]}).encode()
