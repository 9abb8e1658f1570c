"""What HL7 v2, CDA and FHIR have in common: facts about a report, around its text or its attached files."""

import base64
import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tumorboard.evidence import Document, UnreadableFile
from tumorboard.intake.formats.pictures import ONLY_A_LINK
from tumorboard.intake.source import Part, Report, Source, Standing, Version
from tumorboard.intake.wording import phrases, repeats

_TIME = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:T?(\d\d):?(\d\d)?:?(\d\d)?(?:\.\d+)?)?(?:([+-])(\d\d):?(\d\d))?")


@dataclass(frozen=True, slots=True)
class Subject:
    name: str = ""
    record_number: str = ""
    born: datetime.date | None = None
    sex: str = ""
    key: str = ""
    """How the sender's own system refers to the patient. It means nothing to a person, and is not written out."""


@dataclass(frozen=True, slots=True)
class Envelope:
    subject: Subject
    title: str
    date: datetime.date | None
    version: Version
    doubts: tuple[str, ...] = ()

    def open(self, source: Source, body: str, attached: Sequence[Part] = ()) -> Iterator[Part]:
        """The report as one document, and one more for each further attachment that says something new."""
        if self.version.standing is Standing.WITHDRAWN:
            yield self._wrap(Report(Document(source.name, "")), "")
            return
        yield from (part for part in attached if isinstance(part, UnreadableFile))
        reports = _without_repeats([part for part in attached if isinstance(part, Report)])
        if reports:
            first = reports[0]
            own_words = "" if repeats(body, phrases(first.body)) else f"{body}\n\n"
            yield self._wrap(replace(first, document=replace(first.document, name=source.name)), own_words)
            yield from (self._wrap(report, "") for report in reports[1:])
        elif body.strip():
            yield self._wrap(source.report(body), "")
        elif not attached:
            yield UnreadableFile(source.name, "it holds a report with no text")

    def _wrap(self, report: Report, preface: str) -> Report:
        header, inner = self._header(), report.document
        shift = len(header) + len(preface)
        document = Document(
            inner.name,
            header + preface + inner.text,
            self.date or inner.date,
            self.title or inner.kind,
            tuple(start + shift for start in inner.page_starts),
            tuple(replace(box, start=box.start + shift, end=box.end + shift) for box in inner.boxes),
        )
        return Report(document, self.version, self.doubts + report.doubts, len(header), self.subject.key)

    def _header(self) -> str:
        facts = {
            "Patient": self.subject.name,
            "MRN": self.subject.record_number,
            "DOB": self.subject.born,
            "Sex": self.subject.sex,
            "Report": self.title,
            "Date": self.date,
        }
        lines = "".join(f"{label}: {' '.join(str(value).split())}\n" for label, value in facts.items() if value)
        return lines and f"{lines}\n"


def _without_repeats(reports: Sequence[Report]) -> list[Report]:
    kept: list[Report] = []
    for report in reports:
        if not kept or not repeats(report.body, phrases(kept[-1].body)):
            kept.append(report)
    return kept


def attachment_name(source: Source) -> str:
    return f"{source.name}, attachment"


def read_base64(source: Source, data: str, charset: str | None = None) -> list[Part]:
    name, packed = attachment_name(source), "".join(data.split())
    if not packed:
        return [UnreadableFile(name, "it is declared, but its data is missing")]
    try:
        content = base64.b64decode(packed + "=" * (-len(packed) % 4), altchars=b"-_", validate=True)
    except ValueError:
        return [UnreadableFile(name, "its Base64 data is damaged or cut short")]
    source.allowance.take_unpacked(name, len(content))
    return source.read_inner(name, content, charset)


def only_a_link(source: Source) -> UnreadableFile:
    return UnreadableFile(attachment_name(source), ONLY_A_LINK, "Add the file.")


def parse_time(text: str) -> datetime.datetime | None:
    """A time as HL7 or FHIR writes it, if it names at least a day."""
    if not (match := _TIME.match(text.strip())):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    offset = datetime.timedelta(hours=int(match[8] or 0), minutes=int(match[9] or 0))
    try:
        zone = datetime.timezone(-offset if match[7] == "-" else offset)
        return datetime.datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        return None


def first_date(*texts: str) -> datetime.date | None:
    return next((time.date() for time in map(parse_time, texts) if time), None)


def first_timestamp(*texts: str) -> float:
    return next((time.timestamp() for time in map(parse_time, texts) if time), 0)
