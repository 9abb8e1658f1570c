"""When things happened: the documents in order, and the studies with their age."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tumorboard.evidence import Authority, Document, Evidence, Finding, Kind, Method, Quote
from tumorboard.export.dates import document_dates
from tumorboard.pipeline.result import Result
from tumorboard.treatment.profile import Treatment

# Our own convention, not a guideline's: after this long a board should ask whether a scan still shows the extent.
STALE_AFTER = datetime.timedelta(weeks=8)

_UNSPECIFIC = frozenset({"scan", "tissue"})


class Event(NamedTuple):
    number: int
    document: Document
    date: datetime.date | None
    reported: Finding | None
    """The study that this document is the report of."""
    mentioned: list[Finding]
    treatments: list[Treatment]
    """Those that this document is the first evidence of."""


class Study(NamedTuple):
    """The latest study of one kind, with the dates of those before it."""

    kind: str
    date: datetime.date | None
    evidence: tuple[Evidence, ...]
    earlier: list[datetime.date]
    stale_weeks: int | None
    only_mentioned: bool
    """Its report is not in the record, so the date is that of the document that speaks of it."""


def timeline(result: Result) -> list[Event]:
    """Every document, oldest first and undated last."""
    findings = defaultdict[str | None, list[Finding]](list)
    for finding in result.findings:
        findings[finding.document].append(finding)
    treatments = result.profile.treatments if result.profile else ()
    dates, events = document_dates(result), []
    for number, document in enumerate(result.documents, start=1):
        own = findings[document.name]
        named = [finding for finding in own if finding.kind is Kind.STUDY and finding.value and finding.counts]
        given = [treatment for treatment in treatments if _first_document(treatment) == document.name]
        events.append(Event(number, document, dates.get(document.name), _subject(named), named, given))
    return sorted(events, key=lambda event: event.date or datetime.date.max)


def studies(events: Sequence[Event], meeting: datetime.date) -> list[Study]:
    """Newest first. A mention never outranks a report, or an old scan would look as fresh as the last letter."""
    reports = defaultdict[str, dict[datetime.date | None, Finding]](dict)
    mentions: dict[str, dict[datetime.date | None, Finding]] = {}
    for event in events:
        if event.reported:
            reports[event.reported.value or ""].setdefault(event.date, event.reported)
        for finding in event.mentioned:
            if finding.value and finding.value not in _UNSPECIFIC:
                mentions.setdefault(finding.value, {event.date: finding})
    found = [_latest(kind, dated, meeting, kind not in reports) for kind, dated in (mentions | reports).items()]
    return sorted(found, key=lambda study: study.date or datetime.date.min, reverse=True)


def _latest(kind: str, dated: dict[datetime.date | None, Finding], meeting: datetime.date, mentioned: bool) -> Study:
    """Only a scan goes stale: tissue does not."""
    date, *earlier = sorted(dated, key=lambda date: date or datetime.date.min, reverse=True)
    age = meeting - date if date and dated[date].method is Method.IMAGING else datetime.timedelta()
    weeks = age.days // 7 if age > STALE_AFTER else None
    return Study(kind, date, dated[date].evidence, list(filter(None, earlier)), weeks, mentioned)


def _subject(named: Sequence[Finding]) -> Finding | None:
    """A report names its own study first, if only as "pathology"; what follows may be a comparison or advice."""
    own = [finding for finding in named if finding.authority > Authority.SECOND_HAND]
    alike = [finding for finding in own if finding.method is own[0].method]
    resections = [finding for finding in alike if finding.value == "resection"]
    specific = [finding for finding in alike if finding.value not in _UNSPECIFIC]
    return next(iter(resections or specific or alike), None)


def _first_document(treatment: Treatment) -> str | None:
    return next((item.document for item in treatment.evidence if isinstance(item, Quote)), None)
