"""CDA: the narrative of its sections, or the file that it wraps. Coded entries only repeat the narrative."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from tumorboard.intake.formats.envelope import Envelope, Subject, attachment_name, first_date, only_a_link, read_base64
from tumorboard.intake.formats.markup import narrative
from tumorboard.intake.formats.pictures import NOT_READ
from tumorboard.intake.source import Part, Source, Version

_ANY_NAMESPACE = {"": "*"}
_SOCIAL_SECURITY_NUMBERS = "2.16.840.1.113883.4.1"


def read(source: Source, root: Element) -> Iterator[Part]:
    date = first_date(_attribute(root, "effectiveTime", "value"))
    title = _text(root, "title") or _attribute(root, "code", "displayName")
    body = "\n\n".join(filter(None, map(_section, _all(root, ".//section"))))
    attached = [part for text in _all(root, "component/nonXMLBody/text") for part in _attachment(source, text)]
    doubts = (NOT_READ,) if _all(root, ".//renderMultiMedia") else ()
    yield from Envelope(_subject(root), title, date, _version(root), doubts).open(source, body, attached)


def _section(section: Element) -> str:
    text = "\n".join(map(narrative, _all(section, "text")))
    title = _text(section, "title").rstrip(":：")
    return f"{title}:\n{text}".strip() if title else text


def _attachment(source: Source, text: Element) -> list[Part]:
    data = (text.text or "") + "".join(child.tail or "" for child in text)
    if not data.strip() and _all(text, "reference"):
        return [only_a_link(source)]
    if text.get("representation") == "B64":
        return read_base64(source, data, text.get("charset"))
    return source.read_inner(attachment_name(source), data.encode())


def _subject(root: Element) -> Subject:
    role = "recordTarget/patientRole"
    numbers = [id.get("extension", "") for id in _all(root, f"{role}/id") if id.get("root") != _SOCIAL_SECURITY_NUMBERS]
    name = f"{role}/patient/name"
    return Subject(
        f"{_text(root, f'{name}/given')} {_text(root, f'{name}/family')}".strip() or _text(root, name),
        next(filter(None, numbers), ""),
        first_date(_attribute(root, f"{role}/patient/birthTime", "value")),
        _attribute(root, f"{role}/patient/administrativeGenderCode", "code"),
    )


def _version(root: Element) -> Version:
    number = _attribute(root, "versionNumber", "value")
    return Version(
        series=tuple(_identifiers(root, "setId")),
        order=int(number[:9]) if number.isdecimal() else 0,
        ids=_identifiers(root, "id"),
        replaces=_identifiers(root, "relatedDocument[@typeCode='RPLC']/parentDocument/id"),
    )


def _identifiers(root: Element, path: str) -> frozenset[str]:
    return frozenset(f"CDA {id.get('root')} {id.get('extension')}" for id in _all(root, path) if id.get("root"))


def _all(element: Element, path: str) -> list[Element]:
    return element.findall(path, _ANY_NAMESPACE)


def _attribute(element: Element, path: str, name: str) -> str:
    return next((found.get(name, "") for found in _all(element, path)), "")


def _text(element: Element, path: str) -> str:
    return next((" ".join("".join(found.itertext()).split()) for found in _all(element, path)), "")
