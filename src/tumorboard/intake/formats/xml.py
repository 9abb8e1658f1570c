"""XML: CDA and FHIR by their own readers, and any other as a line for each value."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from tumorboard.evidence import UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.formats import cda, fhir
from tumorboard.intake.formats.markup import local_name, narrative
from tumorboard.intake.source import Part, Source
from tumorboard.intake.text import decode

_DECLARED = re.compile(rb"""<\?xml[^>]{0,100}encoding ?= ?["']([\w-]{1,30})""")
_FHIR = "{http://hl7.org/fhir}"
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def read(source: Source) -> Iterator[Part]:
    root = parse(source, source.content)
    if local_name(root) == "ClinicalDocument":
        yield from cda.read(source, root)
    elif root.tag.startswith(_FHIR):
        yield from fhir.read(source, [_as_json(root)])
    elif local_name(root) in ("wordDocument", "package", "Workbook") or "opendocument" in root.tag:
        raise UnreadableFile(source.name, "it is an office document saved as XML", "Save it as DOCX or PDF.")
    else:
        yield source.report("\n".join(_labelled_values(root)))


def parse(source: Source, content: bytes) -> Element:
    limits.check(source.name, content.count(b"<"), limits.MARKUP_TAGS, "tags")
    declared = _DECLARED.search(content[:200])
    try:
        return ElementTree.fromstring(decode(content, declared[1].decode() if declared else None).lstrip())
    except DefusedXmlException as error:
        raise UnreadableFile(source.name, "its XML defines entities, which are never expanded") from error
    except (ParseError, ValueError) as error:
        raise source.damaged("XML") from error


def _labelled_values(element: Element) -> Iterator[str]:
    label = _WORD_START.sub(" ", local_name(element))
    facts = [f"{name}: {value}" for name, value in element.attrib.items() if "}" not in name]
    if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
        yield " | ".join([f"{label}: {''.join(element.itertext()).strip()}", *facts])
        return
    if facts or len(element):
        yield f"{label}: {' | '.join(facts)}".rstrip()
    for child in element:
        yield from _labelled_values(child)


def _as_json(element: Element) -> object:
    """FHIR's XML in the shape of its JSON, with every field a list."""
    name = local_name(element)
    if name == "div":
        return {"plain": narrative(element)}
    if "value" in element.attrib:
        return element.get("value")
    if len(element) == 1 and local_name(element[0])[0].isupper():
        return _as_json(element[0])
    fields: dict[str, list[object]] = {"resourceType": [name]} if name[0].isupper() else {}
    for child in element:
        fields.setdefault(local_name(child), []).append(_as_json(child))
    return fields
