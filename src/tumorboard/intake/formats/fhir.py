"""FHIR R4: reports and documents, and the observations and conditions that belong to none of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tumorboard.evidence import UnreadableFile
from tumorboard.intake.formats.envelope import (
    Envelope,
    Subject,
    first_date,
    first_timestamp,
    only_a_link,
    read_base64,
)
from tumorboard.intake.formats.fhir_values import concept, condition_lines, every, first, observation_lines, strings
from tumorboard.intake.formats.html import visible_text
from tumorboard.intake.formats.own_output import refuse_own_output
from tumorboard.intake.formats.pictures import NOT_READ
from tumorboard.intake.source import Part, Source, Standing, Version

_REPORTS = ("DiagnosticReport", "DocumentReference", "Composition")
_FACTS = {"Observation": observation_lines, "Condition": condition_lines}
_NOT_CLINICAL = {"Binary", "Bundle", "Patient", "Practitioner", "PractitionerRole", "Organization", "Location"}
_NOT_CLINICAL |= {"Encounter", "Specimen", "ServiceRequest", "Provenance", "Device", "MessageHeader", "ImagingStudy"}
_STANDING = {
    **dict.fromkeys(("registered", "partial", "preliminary"), Standing.PRELIMINARY),
    **dict.fromkeys(("amended", "corrected", "appended"), Standing.CORRECTED),
    **dict.fromkeys(("entered-in-error", "cancelled", "superseded"), Standing.WITHDRAWN),
}
_DATES = ("effectiveDateTime", "effectivePeriod.start", "effectiveInstant", "context.period.start")
_DATES_OF_ISSUE = ("issued", "date", "recordedDate", "onsetDateTime")
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)
_TYPE_NAME = re.compile(r"[A-Za-z]{1,40}")


def read(source: Source, roots: Sequence[object]) -> Iterator[Part]:
    export = _Export(source, roots)
    for resource in export.of_type(*_REPORTS):
        yield from export.report(resource)
    facts = list(export.loose_facts())
    yield from facts
    gave_something = facts or export.of_type(*_REPORTS)
    if unread := sorted(filter(_TYPE_NAME.fullmatch, export.types() - {*_REPORTS, *_FACTS} - _NOT_CLINICAL)):
        cause = f"FHIR resources of these types are not read: {', '.join(unread)}"
        yield UnreadableFile(f"{source.name}, in part" if gave_something else source.name, cause)
    elif not gave_something:
        yield UnreadableFile(source.name, "it is FHIR, but holds no report, document or observation")


class _Export:
    """The resources of one file. A reference is looked up among them, and nowhere else."""

    def __init__(self, source: Source, roots: Sequence[object]) -> None:
        self._source = source
        self._resources: list[object] = []
        self._by_reference: dict[str, object] = {}
        self._urls: dict[int, str] = {}
        self._in_a_report: set[int] = set()
        for root in roots:
            self._add(root, "")
        source.allowance.take_files(source.name, len(self.of_type(*_REPORTS)))
        has_next = any("next" in strings(bundle, "link.relation") for bundle in self.of_type("Bundle"))
        self._doubts = ("is one page of a longer export, so reports may be missing",) if has_next else ()

    def _add(self, resource: object, url: str) -> None:
        refuse_own_output(self._source, first(resource, "meta.source").removeprefix("urn:"))
        self._resources.append(resource)
        self._urls[id(resource)] = url
        for reference in filter(None, (url, _reference_to(resource))):
            self._by_reference[reference] = resource
        for entry in every(resource, "entry"):
            for inner in every(entry, "resource"):
                self._add(inner, first(entry, "fullUrl"))

    def types(self) -> set[str]:
        return {first(resource, "resourceType") for resource in self._resources}

    def of_type(self, *types: str) -> list[object]:
        return [resource for resource in self._resources if first(resource, "resourceType") in types]

    def report(self, resource: object) -> Iterator[Part]:
        title = first(resource, "title") or concept(resource, "code") or concept(resource, "type")
        lines, missing = self._results(resource)
        conclusions = [*strings(resource, "conclusion"), concept(resource, "conclusionCode")]
        if conclusion := "\n".join(filter(None, conclusions)):
            lines.append(f"\nCONCLUSION:\n{conclusion}" if lines else conclusion)
        left_out: set[str] = set()
        lines += self._sections(resource, left_out)
        version = self._version(resource)
        forms = [*every(resource, "presentedForm"), *every(resource, "content.attachment")]
        withdrawn = version.standing is Standing.WITHDRAWN
        attached = [] if withdrawn else [part for form in forms for part in self._attachment(resource, form)]
        body = "\n".join(lines).strip()
        if not body and not forms:  # the narrative is often only a generated echo of the fields
            body = self._narrative(resource, left_out)
        if missing and not forms:
            left_out.add("lists results that are not in the file")
        doubts = (*self._doubts, *sorted(left_out))
        date = first_date(first(resource, *_DATES), first(resource, *_DATES_OF_ISSUE))
        envelope = Envelope(self._subject(resource), title or first(resource, "description"), date, version, doubts)
        return envelope.open(self._source, body, attached)

    def loose_facts(self) -> Iterator[Part]:
        """A document for each patient and day. Call it after the reports have claimed their own observations."""
        days: defaultdict[tuple[Subject, str], list[object]] = defaultdict(list)
        for fact in self.of_type(*_FACTS):
            if id(fact) not in self._in_a_report and _standing(fact) is not Standing.WITHDRAWN:
                days[self._subject(fact), first(fact, *_DATES, *_DATES_OF_ISSUE)[:10]].append(fact)
        for (subject, day), facts in days.items():
            if body := "\n".join(line for fact in facts for line in _FACTS[first(fact, "resourceType")](fact)):
                version = Version(min(map(_standing, facts)))
                yield from Envelope(subject, "", first_date(day), version, self._doubts).open(self._source, body)

    def _results(self, report: object) -> tuple[list[str], bool]:
        """The lines of a report's observations and of their members, and whether any is missing."""
        contained = _contained(report)
        lines: list[str] = []
        waiting, seen, missing = strings(report, "result.reference")[::-1], set(), False
        while waiting:
            reference = waiting.pop()
            observation = contained.get(reference) or self._find(reference)
            missing |= observation is None
            if observation is not None and id(observation) not in seen:
                seen.add(id(observation))
                if _standing(observation) is not Standing.WITHDRAWN:
                    lines += observation_lines(observation)
                waiting += strings(observation, "hasMember.reference")[::-1]
        self._in_a_report |= seen
        return lines, missing

    def _sections(self, parent: object, doubts: set[str]) -> Iterator[str]:
        for section in every(parent, "section"):
            title, text = first(section, "title"), self._narrative(section, doubts)
            yield f"\n{title}:\n{text}" if title else text
            yield from self._sections(section, doubts)

    def _narrative(self, node: object, doubts: set[str]) -> str:
        """What it leaves out is added to `doubts`."""
        html = first(node, "text.div")
        if not html.strip():
            return first(node, "text.div.plain")
        text, page = visible_text(self._source, html)
        doubts.update(page.doubts, [NOT_READ] * bool(page.pictures))
        return text

    def _attachment(self, owner: object, attachment: object) -> list[Part]:
        if not first(attachment, "data") and (url := first(attachment, "url")):
            attachment = _contained(owner).get(url) or self._find(url)
            if attachment is None:
                return [only_a_link(self._source)]
        charset = _CHARSET.search(first(attachment, "contentType"))
        return read_base64(self._source, first(attachment, "data"), charset[1] if charset else None)

    def _subject(self, resource: object) -> Subject:
        reference = first(resource, "subject.reference")
        patient = _contained(resource).get(reference) or self._find(reference)
        name = next(iter(every(patient, "name")), None)
        identifiers = every(patient, "identifier")
        numbers = [each for each in identifiers if "MR" in strings(each, "type.coding.code")] or [
            each for each in identifiers if "ssn" not in first(each, "system")
        ]
        return Subject(
            first(name, "text")
            or " ".join([*strings(name, "given"), *strings(name, "family")])
            or first(resource, "subject.display"),
            first(numbers[0], "value") if numbers else first(resource, "subject.identifier.value"),
            first_date(first(patient, "birthDate")),
            first(patient, "gender"),
            key=_reference_to(patient) or _relative(reference),
        )

    def _version(self, resource: object) -> Version:
        identifiers = [*_identifiers(resource, "masterIdentifier"), *_identifiers(resource, "identifier")]
        relations = [each for each in every(resource, "relatesTo") if first(each, "code") == "replaces"]
        replaces = [_relative(first(each, "target.reference", "targetReference.reference")) for each in relations]
        for path in ("target.identifier", "targetIdentifier"):
            replaces += [found for each in relations for found in _identifiers(each, path)]
        own = identifiers[0] if identifiers else _reference_to(resource)
        # An id such as "1" is reused freely between exports, so it needs the day beside it to name a report.
        day = "" if identifiers else first(resource, *_DATES)[:10]
        topic = first(resource, "code.coding.code", "code.text", "type.coding.code", "type.text")
        is_report = first(resource, "resourceType") == "DiagnosticReport"
        return Version(
            _standing(resource),
            series=(own, self._subject(resource).key, topic, day) if own and is_report else (),
            order=first_timestamp(first(resource, "issued"), first(resource, "meta.lastUpdated")),
            ids=frozenset(filter(None, (*identifiers, _reference_to(resource), self._urls[id(resource)]))),
            replaces=frozenset(filter(None, replaces)),
        )

    def _find(self, reference: str) -> object:
        return self._by_reference.get(reference) or self._by_reference.get(_relative(reference))


def _standing(resource: object) -> Standing:
    statuses = (*strings(resource, "status"), *strings(resource, "docStatus"))
    return max((_STANDING[status] for status in statuses if status in _STANDING), default=Standing.FINAL)


def _contained(resource: object) -> dict[str, object]:
    return {f"#{first(inner, 'id')}": inner for inner in every(resource, "contained")}


def _identifiers(node: object, path: str) -> list[str]:
    return [f"{first(each, 'system')}|{first(each, 'value')}" for each in every(node, path) if first(each, "value")]


def _reference_to(resource: object) -> str:
    return first(resource, "id") and f"{first(resource, 'resourceType')}/{first(resource, 'id')}"


def _relative(reference: str) -> str:
    return "/".join(reference.partition("/_history/")[0].split("/")[-2:])
