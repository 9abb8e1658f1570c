"""Word documents as they read with every tracked change accepted.

The XML is walked in order, since the usual libraries skip insertions: "There is [no] invasion" would lose its "no".
"""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from tumorboard.evidence import UnreadableFile
from tumorboard.intake.formats import xml
from tumorboard.intake.formats.archive import Archive
from tumorboard.intake.formats.markup import local_name
from tumorboard.intake.formats.pictures import ONLY_A_LINK, could_hold_text, styled_size
from tumorboard.intake.layout import STRUCK_OUT, superscript, table_row, tidy
from tumorboard.intake.source import Part, Source

MAIN_PART = re.compile(r"word/document\d?\.xml")

_BEFORE_BODY = re.compile(r"word/header\d*\.xml")
_AFTER_BODY = re.compile(r"word/(?:footnotes|endnotes|footer\d*)\.xml")
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "instrText"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNITS_AN_INCH = 914_400


def read(source: Source, archive: Archive, main_part: str) -> Iterator[Part]:
    def load(name: str) -> Element:
        return xml.parse(source, archive.unpack(archive.members[name], source.name))

    names = sorted(archive.members)
    walker, body = _Walker(), load(main_part)
    parts = [*map(load, filter(_BEFORE_BODY.fullmatch, names)), body, *map(load, filter(_AFTER_BODY.fullmatch, names))]
    text = "\n\n".join(dict.fromkeys(filter(None, (tidy(walker.text(part)) for part in parts))))

    relations_part = f"word/_rels/{posixpath.basename(main_part)}.rels"
    relations = load(relations_part) if relations_part in archive.members else ()
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    pasted = dict.fromkeys(posixpath.join("/word", targets.get(id, "")).lstrip("/") for id in _pasted_files(body))
    if text or not pasted:
        yield source.report(text, sorted(walker.doubts))
    for path in pasted:
        name = f"{source.name}/{posixpath.basename(path)}"
        if path in archive.members:
            yield from source.read_inner(name, archive.unpack(archive.members[path], name))
        else:
            yield UnreadableFile(name, ONLY_A_LINK)


def _pasted_files(body: Element) -> Iterator[str]:
    """The relation ids of files merged into the document, and of pictures that could hold text."""
    for chunk in body.iterfind(".//{*}altChunk"):
        yield _attribute(chunk, "id")
    for drawing in body.iterfind(".//{*}drawing"):
        extent, picture = drawing.find("*/{*}extent"), drawing.find(".//{*}blip")
        if picture is not None and could_hold_text(*(_inches(_attribute(extent, side)) for side in ("cx", "cy"))):
            yield _attribute(picture, "embed") or _attribute(picture, "link")
    for shape in body.iterfind(".//{*}shape"):  # how a converted DOC, or an embedded object, holds its picture
        picture, size = shape.find("{*}imagedata"), styled_size(shape.get("style", ""))
        if picture is not None and could_hold_text(size.get("width", 0), size.get("height", 0)):
            yield _attribute(picture, "id")


def _inches(units: str) -> float:
    return int(units[:12]) / _UNITS_AN_INCH if units.isdecimal() else 0


class _Walker:
    def __init__(self) -> None:
        self.doubts: set[str] = set()
        self._last_character = ""

    def text(self, element: Element) -> str:
        match name := local_name(element):
            case "t":
                self._last_character = (element.text or "")[-1:]
                return element.text or ""
            case "r":
                return self._run(element)
            case "p":
                return self._paragraph(element)
            case "tr":
                return self._row(element)
            case "sym":
                code = _attribute(element, "char")
                return chr(0xF000 | int(code[-2:], 16)) if re.fullmatch(r"[0-9A-Fa-f]{2,4}", code) else ""
            case "checkBox":
                state = "checked" if element.find("{*}checked") is not None else "default"
                return "☒" if _is_on(element, state) else "☐"
            case "txbxContent":
                return f"\n{self._inside(element)}"
            case _:
                return "" if name in _LEFT_OUT else _CHARACTERS.get(name) or self._inside(element)

    def _inside(self, element: Element) -> str:
        return "".join(map(self.text, element))

    def _run(self, run: Element) -> str:
        if _is_on(run, "rPr/{*}vanish"):
            return ""
        before = self._last_character
        text = self._inside(run)
        if text.strip() and (_is_on(run, "rPr/{*}strike") or _is_on(run, "rPr/{*}dstrike")):
            self.doubts.add(STRUCK_OUT)
            return ""
        alignment, lift = (_attribute(run.find(f"{{*}}rPr/{{*}}{name}"), "val") for name in ("vertAlign", "position"))
        raised = alignment == "superscript" or lift.lstrip("0").isdecimal()
        return superscript(text, before) if raised else text

    def _paragraph(self, paragraph: Element) -> str:
        text = self._inside(paragraph)
        bullet = "- " if text.strip() and paragraph.find("{*}pPr/{*}numPr") is not None else ""
        joins_the_next = paragraph.find("{*}pPr/{*}rPr/{*}del") is not None
        return bullet + text + ("" if joins_the_next else "\n")

    def _row(self, row: Element) -> str:
        if row.find("{*}trPr/{*}del") is not None:
            return ""
        cells = [child for child in row if local_name(child) in ("tc", "sdt")]
        return table_row([self._inside(cell) for cell in cells]) + "\n"


def _attribute(element: Element | None, name: str) -> str:
    values = element.attrib.items() if element is not None else ()
    return next((value for key, value in values if key.rpartition("}")[2] == name), "")


def _is_on(element: Element, path: str) -> bool:
    switch = element.find(f"{{*}}{path}")
    return switch is not None and _attribute(switch, "val") not in ("0", "false", "off")
