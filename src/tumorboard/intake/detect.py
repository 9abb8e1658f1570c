"""Which reader a file needs, judged by its content and never by its name."""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module

from tumorboard.evidence import UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.scans.availability import why_no_ocr
from tumorboard.intake.source import Part, Source
from tumorboard.intake.text import decode_text

_PDF = re.compile(rb"(?:.{0,1000}[\r\n])?(?:\xef\xbb\xbf)?\s*%PDF-\d", re.DOTALL)
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|.{4}ftyp(?:hei[cx]|mif1|msf1)",
    re.DOTALL,
)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_REFUSED = (
    (re.compile(_OLD_OFFICE), "it is in an old Microsoft Office format", "Save it as DOCX or PDF."),
    (re.compile(rb".{128}DICM", re.DOTALL), "it is DICOM", "Use tumorboard xray or tumorboard ct for images."),
    (
        re.compile(rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|.{257}ustar[\0 ]", re.DOTALL),
        "it is an archive, but not ZIP",
        "Unpack it first.",
    ),
)
_HTML_TAGS = "p|div|span|table|h[1-6]|pre|br|b|font|meta|style|ul|section"
_TEXT_FORMATS = {
    "rtf": re.compile(r"\{\\rtf"),
    "hl7": re.compile(r"(?:MSH|FHS|BHS)[^\w\s]{5}"),
    "html": re.compile(r"(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE),
    "xml": re.compile(r"<\?xml|(?:<!--[^>]*>\s*)*<(?:!DOCTYPE|[\w:]*ClinicalDocument|[\w:]+\s+xmlns(?!=.{1,30}xhtml))"),
}
_HTML_FRAGMENT = re.compile(rf"<(?:{_HTML_TAGS})[\s/>]", re.IGNORECASE)
_ROOT_TAG = re.compile(r"<([\w:.-]+)[\s>]")
_JSON = re.compile(r'(?P<preamble>(?:(?://|```)[^\n]*\n\s*)*+)(?:\[\s*)?\{\s*["}]')


def read_any(source: Source) -> Iterator[Part]:
    """Every report in a file, and an error for whatever in it could not be read. It never raises for bad input."""
    try:
        limits.check(source.name, source.depth, limits.NESTING, "archives or attachments inside each other")
        yield from _read(source)
    except UnreadableFile as error:
        yield error
    except RecursionError:
        yield UnreadableFile(source.name, "its structure is nested too deeply")


def _read(source: Source) -> Iterable[Part]:
    head = source.content[:1100]
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_zip(source)
    if _PICTURE.match(head):
        if obstacle := why_no_ocr(source.settings):
            raise UnreadableFile(source.name, "it is a picture", obstacle)
        return _read_as("image", source)
    if head.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in source.content:
        raise source.encrypted()
    for signature, cause, remedy in _REFUSED:
        if signature.match(head):
            raise UnreadableFile(source.name, cause, remedy)
    if _PDF.match(head):
        return _read_as("pdf", source)
    return _read_as("rtf", source) if head.startswith(b"{\\rtf") else _read_text(source)


def _read_text(source: Source) -> Iterable[Part]:
    text = decode_text(source.name, source.content, source.charset)
    head, tail = text[:8192].lstrip(), text[-200:].rstrip()
    for name, opening in _TEXT_FORMATS.items():
        if opening.match(head):
            return _read_as(name, source)
    if json := _JSON.match(head):
        return _read_as("json", source, text.strip()[json.end("preamble") :].removesuffix("```"))
    # Markdown and plain text may open with a tag, but do not close with one.
    if _HTML_FRAGMENT.match(head) and tail.endswith(">"):
        return _read_as("html", source)
    if (root := _ROOT_TAG.match(head)) and tail.endswith(f"</{root[1]}>"):
        return _read_as("xml", source)
    return [source.report(text)]


def _read_zip(source: Source) -> Iterable[Part]:
    from tumorboard.intake.formats import archive, docx

    opened = archive.Archive(source)
    if main_part := next(filter(docx.MAIN_PART.fullmatch, opened.members), None):
        return docx.read(source, opened, main_part)
    if "xl/workbook.xml" in opened.members:
        raise UnreadableFile(source.name, "it is a spreadsheet", "Use tumorboard batch for a table of reports.")
    if "[Content_Types].xml" in opened.members or "META-INF/manifest.xml" in opened.members:
        raise UnreadableFile(source.name, "it is an office file, but not DOCX", "Save it as DOCX or PDF.")
    return archive.read(source, opened)


def _read_as(name: str, source: Source, *more: str) -> Iterable[Part]:
    parts: Iterable[Part] = import_module(f"tumorboard.intake.formats.{name}").read(source, *more)
    return parts
