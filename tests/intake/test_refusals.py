"""Encrypted, damaged and oversized files: the message names the file and the cause."""

import contextlib
import gzip
import json
import struct
import zipfile
import zlib
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tumorboard.evidence import UnreadableFile
from tumorboard.intake import IntakeSettings, read_patient

from .writers import b64, bundle, fhir, new_pdf, obx, oru, pdf, saved, word, zipped

TEXT = "Right upper lobe mass, 3.4 cm. " * 20
PICTURE = Image.linear_gradient("L")
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
WHOLE = {
    "PDF": pdf(TEXT, TEXT),
    "DOCX": word(TEXT),
    "ZIP": zipped({"a.txt": TEXT}),
    "RTF": f"{{\\rtf1{{\\fonttbl{{\\f0\\fcharset0 A;}}}}\\f0\\u181?\\'d7 {TEXT}}}".encode(),
    "HL7": oru(obx(TEXT)).encode(),
    "FHIR": fhir(TEXT),
    "CDA": f"<ClinicalDocument><section><text>{TEXT}</text></section></ClinicalDocument>".encode(),
}
PICTURES = {
    "PNG": saved(PICTURE, "PNG"),
    "JPEG": saved(PICTURE, "JPEG"),
    "TIFF": saved(PICTURE, "TIFF", save_all=True, append_images=[PICTURE] * 3),
}


def locked_pdf():
    document = new_pdf()
    document.add_page()
    document.set_encryption(owner_password="owner", user_password="user")
    return bytes(document.output())


def zip_declaring(offset, layout, value):
    """A small ZIP whose directory says something else about its member."""
    content = bytearray(zipped({"a.txt": TEXT}))
    struct.pack_into(layout, content, content.index(b"PK\1\2") + offset, value)
    return bytes(content)


def png_declaring(side):
    header = b"IHDR" + struct.pack(">II", side, side) + PICTURES["PNG"][24:29]
    return PICTURES["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + PICTURES["PNG"][33:]


def inside_fhir(content, _):
    return bundle({"resourceType": "DiagnosticReport", "presentedForm": [{"data": b64(content)}]})


REFUSED = {
    "locked PDF": (locked_pdf, "needs a password"),
    "locked ZIP": (lambda: zip_declaring(8, "<H", 1), "needs a password"),
    "locked DOCX": (lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
    "DOC": (lambda: OLD_OFFICE, "Save it as DOCX or PDF"),
    "XLSX": (lambda: zipped({"xl/workbook.xml": "<a/>"}), "Use tumorboard batch"),
    "DICOM": (lambda: bytes(128) + b"DICM", "it is DICOM"),
    "gzip": (lambda: gzip.compress(TEXT.encode()), "Unpack it first"),
    "bzip2 in ZIP": (lambda: zipped({"a.txt": TEXT}, zipfile.ZIP_BZIP2), "other than Deflate"),
    "zeros": (lambda: bytes(4096), "it is empty"),
    "other JSON": (lambda: '{"a": 1}', "neither FHIR nor a record"),
    "entities": (lambda: '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "never expanded"),
    "our own result": (lambda: json.dumps({"schema_version": 1, "stage": None}), "tumorboard wrote"),
    "our own page": (lambda: '<html><meta name="generator" content="tumorboard 1">cT2</html>', "tumorboard wrote"),
    "pages": (lambda: pdf(*[""] * 1001), "limit of 1,000 pages"),
    "pixels": (lambda: png_declaring(12_500), "limit of 150,000,000 pixels"),
    "far more pixels": (lambda: png_declaring(90_000), "limit of 150,000,000 pixels"),
    "expansion": (lambda: zip_declaring(24, "<I", 2 * 10**9), "limit of 1,000 MB unpacked"),
    "large member": (lambda: zip_declaring(24, "<I", 3 * 10**8), "limit of 200 MB"),
    "member larger than it says": (lambda: zip_declaring(24, "<I", 10), "damaged"),
    "members": (lambda: zipped(dict.fromkeys(map(str, range(10_001)), "")), "limit of 10,000 files"),
    "nested ZIPs": (lambda: reduce(lambda inner, _: zipped({"z": inner}), range(6), TEXT), "limit of 5 archives"),
    "nested attachments": (lambda: reduce(inside_fhir, range(6), TEXT), "limit of 5 archives or attachments"),
    "nested JSON": (lambda: '{"a":' * 100_000, "nested too deeply"),
    "nested XML": (lambda: "<a>" * 5000 + "</a>" * 5000, "nested too deeply"),
    "nested tables": (lambda: "<html>" + "<table><tr><td>x" * 5000, "nested too deeply"),
    "tags": (lambda: "<html>" + "<br>" * 2_000_000, "limit of 2,000,000 tags"),
    "segments": (lambda: oru() + "NTE\r" * 2_000_000, "limit of 2,000,000 segments"),
    "RTF tags": (lambda: "{\\rtf1" + "\\b" * 2_000_000 + "}", "limit of 2,000,000 tags"),
    "characters": (lambda: "mass " * 2_000_001, "limit of 10,000,000 characters"),
}


@pytest.mark.parametrize(("write", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals(refusal, write, cause):
    message = refusal(write())
    assert message.startswith("Cannot read report")
    assert cause in message


@pytest.mark.parametrize("content", (WHOLE | PICTURES).values(), ids=WHOLE | PICTURES)
def test_a_truncated_file_is_refused_not_read_in_part(refusal, content):
    assert "damaged or cut short" in refusal(content[: len(content) * 2 // 3])


def test_an_oversized_file_is_refused_unopened(tmp_path):
    with (tmp_path / "big.pdf").open("wb") as sparse:
        sparse.truncate(50 * 10**9)
    with pytest.raises(UnreadableFile, match=r"big\.pdf: it is over the limit of 200 MB"):
        read_patient([tmp_path / "big.pdf"])


@pytest.mark.parametrize("content", WHOLE.values(), ids=WHOLE)
@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.binary(max_size=3)), min_size=1, max_size=4))
def test_damage_anywhere_never_gives_another_error(tmp_path_factory, content, changes):
    damaged = bytearray(content)
    for place, replacement in changes:
        start = int(place * len(damaged))
        damaged[start : start + 1] = replacement
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(damaged)
    with contextlib.suppress(UnreadableFile):
        assert read_patient([path], IntakeSettings(ocr="never")).documents[0].text.strip()
