"""HL7 v2 results (ORU) and documents (MDM): one report for each OBR or TXA."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tumorboard.evidence import UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.formats import hl7_syntax
from tumorboard.intake.formats.envelope import (
    Envelope,
    Subject,
    attachment_name,
    first_date,
    first_timestamp,
    only_a_link,
    read_base64,
)
from tumorboard.intake.formats.hl7_syntax import Segment
from tumorboard.intake.source import Part, Source, Standing, Version
from tumorboard.intake.text import decode

_PATHOLOGY_SECTIONS = {
    "22636-5": "CLINICAL HISTORY",
    "22633-2": "SPECIMEN",
    "22634-0": "GROSS DESCRIPTION",
    "22635-7": "MICROSCOPIC DESCRIPTION",
    "22637-3": "FINAL DIAGNOSIS",
    "22638-1": "COMMENT",
}
_PROSE = {"TX", "FT", "ST", ""}
_CODED = {"CE", "CWE", "CNE"}
_RETRACTED = {"D", "W", "X"}
_SYNOPTIC_REPORT = "60568-3"
_RESULT_STANDING = {
    **dict.fromkeys("PARIS", Standing.PRELIMINARY),
    **dict.fromkeys("CM", Standing.CORRECTED),
    "X": Standing.WITHDRAWN,
}
_ADDENDUM_EVENTS = {"T05", "T06"}
_EVENT_STANDING = {**dict.fromkeys(("T07", "T08", "T09", "T10"), Standing.CORRECTED), "T11": Standing.WITHDRAWN}
_UNSIGNED = {"DI", "IN", "IP", "PA"}


@dataclass(slots=True)
class _Order:
    """An OBR or TXA, with its patient and the OBX and NTE segments under it."""

    head: Segment
    subject: Subject
    content: list[Segment] = field(default_factory=list)

    @property
    def statuses(self) -> set[str]:
        return {segment.get(11) for segment in self.content if segment.name == "OBX"}


def read(source: Source) -> Iterator[Part]:
    charset = hl7_syntax.declared_charset(source.content)
    text = decode(source.content, charset)
    limits.check(source.name, max(text.count("\r"), text.count("\n")), limits.MARKUP_TAGS, "segments")
    messages = list(hl7_syntax.messages(text, charset))
    if not messages:
        raise source.damaged("an HL7 message")
    source.allowance.take_files(source.name, len(messages) - 1)
    for message in messages:
        if message is messages[-1] and _is_cut_short(text, message):
            raise source.damaged("an HL7 message")
        orders = _orders(message)
        if not orders:
            yield UnreadableFile(source.name, "it holds an HL7 message with no report (neither ORU nor MDM)")
        for order in orders:
            describe = _document_envelope if order.head.name == "TXA" else _result_envelope
            envelope = describe(order, message[0])
            yield from envelope.open(source, *_content(source, order, envelope.title))


def _is_cut_short(text: str, message: Sequence[Segment]) -> bool:
    """The file ends inside an OBX, before the status that the format requires of it."""
    last = message[-1]
    others_have_none = any(segment.name == "OBX" and not segment.raw(11) for segment in message[:-1])
    return last.name == "OBX" and len(last.fields) <= 6 and not text.endswith(("\r", "\n")) and not others_have_none


def _orders(message: Sequence[Segment]) -> list[_Order]:
    head = "TXA" if any(segment.name == "TXA" for segment in message) else "OBR"
    orders: list[_Order] = []
    subject, order = Subject(), None
    for segment in message:
        if segment.name == "PID":
            subject, order = _subject(segment), None
        elif segment.name == head:
            orders.append(order := _Order(segment, subject))
        elif segment.name == "OBX" and not order:
            orders.append(order := _Order(Segment(["OBR"], segment.encoding), subject, [segment]))
        elif segment.name in ("OBX", "NTE") and order:
            order.content.append(segment)
    return orders


def _subject(pid: Segment) -> Subject:
    typed = [(parts[4] if len(parts) > 4 else "", parts[0]) for parts in pid.repeats(3)]
    numbers = [number for kind, number in typed if kind == "MR"] or [number for kind, number in typed if kind != "SS"]
    name = " ".join(filter(None, (pid.get(5, 2), pid.get(5, 3), pid.get(5, 1))))
    if not name.isascii() and "\u3400" <= name[0] <= "\u9fff":
        name = pid.get(5, 1) + pid.get(5, 2)
    return Subject(name, numbers[0] if numbers else "", first_date(pid.get(7)), pid.get(8))


def _result_envelope(order: _Order, header: Segment) -> Envelope:
    obr, statuses = order.head, order.statuses
    standing = _RESULT_STANDING.get(obr.get(25), Standing.FINAL)
    if statuses and statuses <= _RETRACTED:
        standing = Standing.WITHDRAWN
    elif standing is Standing.FINAL and statuses & {"C", "A"}:
        standing = Standing.CORRECTED
    elif not obr.get(25) and "P" in statuses:
        standing = Standing.PRELIMINARY
    accession = obr.get(3) or obr.get(2)
    whole = "U" not in statuses  # a value marked U is not sent again, so the earlier message is still needed
    series = ("OBR", order.subject.record_number, accession, obr.get(4) or obr.get(4, 2)) if accession and whole else ()
    version = Version(standing, series, first_timestamp(obr.get(22), header.get(7)))
    return Envelope(order.subject, obr.get(4, 2) or obr.get(4), first_date(obr.get(7), obr.get(22)), version)


def _document_envelope(order: _Order, header: Segment) -> Envelope:
    txa, event = order.head, header.get(9, 2)
    standing = _EVENT_STANDING.get(event, Standing.PRELIMINARY if txa.get(17) in _UNSIGNED else Standing.FINAL)
    # An identifier may have its number in any component, so the whole field is compared.
    own, parent = (txa.raw(n) and f"TXA {order.subject.record_number} {txa.raw(n)}" for n in (12, 13))
    adds = event in _ADDENDUM_EVENTS
    version = Version(
        standing,
        series=(own,) if own and not adds else (),
        order=first_timestamp(header.get(7)),
        ids=frozenset([own] if own else []),
        replaces=frozenset([parent] if parent and parent != own and event in ("T09", "T10") else []),
    )
    return Envelope(order.subject, txa.get(2, 2), first_date(txa.get(4), txa.get(6), txa.get(7)), version)


def _content(source: Source, order: _Order, title: str) -> tuple[str, list[Part]]:
    lines: list[str] = []
    attached: list[Part] = []
    current = [s for s in order.content if s.name == "NTE" or s.get(11) not in {*_RETRACTED, "U"}]
    for (kind, label, _), group in groupby(current, key=_topic):
        run = list(group)
        if kind == "NTE":
            lines += [segment.text(3) for segment in run]
        elif kind == "ED":
            attached += _attachments(source, run)
        elif kind == "RP":
            attached.append(only_a_link(source))
        elif kind not in _PROSE:
            lines += [f"{label}: {_value(s)}".removeprefix(": ") for s in run if s.raw(5)]
        elif (prose := "\n".join(segment.text(5) for segment in run)).lstrip().startswith("{\\rtf"):
            attached += source.read_inner(attachment_name(source), prose.encode())
        elif prose.strip():
            answer = len(run) == 1 and (kind == "ST" or order.head.get(4) == _SYNOPTIC_REPORT)
            lines.append(_labelled(prose, "" if label == title else label, answer))
    return "\n".join(lines).strip(), attached


def _topic(segment: Segment) -> tuple[str, str, str]:
    """The type, label and specimen of a value. Neighbours that share all three are one passage."""
    if segment.name == "NTE":
        return "NTE", "", ""
    label = _PATHOLOGY_SECTIONS.get(segment.get(3)) or segment.get(3, 2)
    if segment.get(2) in _PROSE:
        return segment.get(2), label, segment.get(4) if segment.get(3) in _PATHOLOGY_SECTIONS else ""
    return segment.get(2), label or segment.get(3), ""


def _labelled(prose: str, label: str, answer: bool) -> str:
    if not label:
        return prose
    return f"{label}: {prose}" if answer else f"\n{label}:\n{prose}"


def _value(obx: Segment) -> str:
    if obx.get(2) in _CODED:
        values = [(parts[1:2] and parts[1]) or parts[0] for parts in obx.repeats(5)]
    else:
        values = [("" if obx.get(2) == "SN" else " ").join(parts) for parts in obx.repeats(5)]
    return f"{', '.join(values)} {obx.get(6) or obx.get(6, 2)}".strip()


def _attachments(source: Source, run: Sequence[Segment]) -> list[Part]:
    """Neighbouring ED values are the pieces of one file, until one begins as the first did."""
    files: list[list[bytes]] = []
    for obx in run:
        data = obx.get(5, 5) or (obx.get(5) if len(obx.repeats(5)[0]) == 1 else "")
        piece = data.encode()
        if not files or (piece[:6] == files[-1][0][:6]):
            files.append([])
        files[-1].append(piece)
    encoding = run[0].get(5, 4).upper()
    return [part for pieces in files for part in _attachment(source, pieces, encoding)]


def _attachment(source: Source, pieces: Sequence[bytes], encoding: str) -> list[Part]:
    name, data = attachment_name(source), b"".join(pieces)
    try:
        if data and encoding == "A":
            return source.read_inner(name, data)
        if data and encoding == "HEX":
            return source.read_inner(name, bytes.fromhex(data.decode()))
        if any(piece.endswith(b"=") for piece in pieces[:-1]):  # each piece was encoded apart
            return source.read_inner(name, b"".join(map(base64.b64decode, pieces)))
    except ValueError:
        return [UnreadableFile(name, "its data is damaged or cut short")]
    return read_base64(source, data.decode())
