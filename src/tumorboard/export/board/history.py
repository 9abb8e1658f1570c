"""When things happened: the studies with their age, and the documents in order."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from tumorboard.evidence import Authority, Document, Evidence, Finding, Kind, Method, Quote
from tumorboard.pipeline.result import Result
from tumorboard.treatment.profile import Treatment

# Our own convention, not a guideline's: after this long a board should ask whether a scan still shows the extent.
STALE_AFTER = datetime.timedelta(weeks=8)


class Study(NamedTuple):
    """The latest study of one kind, with the dates of those before it."""

    kind: str
    date: datetime.date | None
    evidence: tuple[Evidence, ...]
    earlier: list[datetime.date]
    stale_weeks: int | None


class Event(NamedTuple):
    number: int
    document: Document
    date: datetime.date | None
    studies: list[str]
    treatments: list[Treatment]
    """Those that this document is the first evidence of."""


def studies(result: Result, meeting: datetime.date) -> list[Study]:
    """Newest first. Only a scan goes stale: tissue does not."""
    dated = {event.document.name: event.date for event in timeline(result)}
    kinds: dict[str, dict[datetime.date | None, Finding]] = {}
    for finding in _performed(result.findings):
        date = finding.date or dated.get(finding.document or "")
        kinds.setdefault(finding.value or "", {}).setdefault(date, finding)
    found = []
    for kind, by_date in kinds.items():
        date, *earlier = sorted(by_date, key=lambda date: date or datetime.date.min, reverse=True)
        age = meeting - date if date and by_date[date].method is Method.IMAGING else datetime.timedelta()
        weeks = age.days // 7 if age > STALE_AFTER else None
        found.append(Study(kind, date, by_date[date].evidence, list(filter(None, earlier)), weeks))
    return sorted(found, key=lambda study: study.date or datetime.date.min, reverse=True)


def timeline(result: Result) -> list[Event]:
    """Every document, oldest first and undated last. One with no date of its own takes that of its findings."""
    findings: dict[str | None, list[Finding]] = {}
    for finding in result.findings:
        findings.setdefault(finding.document, []).append(finding)
    treatments = result.profile.treatments if result.profile else ()
    events = []
    for number, document in enumerate(result.documents, start=1):
        own = findings.get(document.name, [])
        date = document.date or max((finding.date for finding in own if finding.date), default=None)
        kinds = dict.fromkeys(finding.value or "" for finding in _performed(own))
        given = [treatment for treatment in treatments if _first_document(treatment) == document.name]
        events.append(Event(number, document, date, list(kinds), given))
    return sorted(events, key=lambda event: event.date or datetime.date.max)


def _first_document(treatment: Treatment) -> str | None:
    return next((item.document for item in treatment.evidence if isinstance(item, Quote)), None)


def _performed(findings: Iterable[Finding]) -> list[Finding]:
    """A study that a letter merely mentions would take the letter's date, and look fresher than it is."""
    return [
        f for f in findings if f.kind is Kind.STUDY and f.value and f.counts and f.authority > Authority.SECOND_HAND
    ]
