"""Which reports count: a later version supersedes an earlier one, and a copy counts once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from tumorboard.evidence import Skipped
from tumorboard.intake.source import Report, Standing, Version
from tumorboard.intake.wording import Phrases, phrases, share_repeated

_HEADING_LENGTH = 1500
_TITLED = r"(?:^|(?<=[*(\[|-]))[ \t*#]{{0,9}}(?:{0})[a-z ]{{0,25}} report\b|\bstatus ?[:：] ?(?:{0})\b|{1}"
_PRINTED_STANDINGS = {
    standing: re.compile(_TITLED.format(english, chinese), re.IGNORECASE | re.MULTILINE)
    for standing, english, chinese in (
        (Standing.CORRECTED, "corrected|amended|revised", "(?:更正|修正|修订)报告"),
        (Standing.PRELIMINARY, "preliminary", "(?:初步|临时)报告"),
    )
}
_ACCESSION = re.compile(
    r"(?:\b(?:accession|case|report|specimen) ?(?:number|no\.?|id|#)|\baccession|病理号|检查号|报告号)"
    r"[ :：#]{1,4}((?=[A-Z-]{0,8}\d)[A-Z0-9][A-Z0-9/-]{3,24})",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}|(?:19|20)\d\d")
_MOST_COMPARED = 100
"""Each printed correction is compared with every other report, so only this many are."""
_REISSUED_WITH_ACCESSION, _REISSUED_WITHOUT = 0.6, 0.8
"""The share of a report's wording that a correction must repeat to take its place."""


def current_reports(reports: Sequence[Report]) -> tuple[list[Report], list[Skipped]]:
    """The reports that count, with any doubt about their standing added, and those that do not. Names are distinct."""
    entries = [_Entry(report, report.version or Version(_printed_standing(report))) for report in reports]
    for old, new in _declared_successions(entries):
        old.give_way_to(new)
    for entry in entries:
        if entry.version.standing is Standing.WITHDRAWN and not entry.skipped:
            entry.skipped = Skipped(entry.name, "superseded", "its sender has cancelled or replaced it")
    _count_copies_once(entries)
    for old, new in _printed_successions([entry for entry in entries if not entry.skipped]):
        old.give_way_to(new)
    return [e.with_doubts() for e in entries if not e.skipped], [e.skipped for e in entries if e.skipped]


@dataclass(eq=False)
class _Entry:
    report: Report
    version: Version
    skipped: Skipped | None = None
    doubts: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.report.document.name

    @cached_property
    def phrases(self) -> Phrases:
        return phrases(self.report.body)

    @cached_property
    def accession(self) -> str:
        if self.report.accession:
            return self.report.accession.upper()
        found = _ACCESSION.search(self.report.body[:_HEADING_LENGTH])
        return found[1].upper() if found else ""

    @cached_property
    def dates(self) -> set[str]:
        return set(_DATE.findall(self.report.body))

    def give_way_to(self, new: "_Entry") -> None:
        withdrawn = new.version.standing is Standing.WITHDRAWN
        self.skipped = Skipped(self.name, "superseded", f"{'cancelled' if withdrawn else 'replaced'} by {new.name}")
        if not withdrawn and 2 * len(new.report.body) < len(self.report.body):
            new.doubts.append(f"is much shorter than {self.name}, which it replaces")

    def with_doubts(self) -> Report:
        preliminary = ["is a preliminary report"] if self.version.standing is Standing.PRELIMINARY else []
        return replace(self.report, doubts=(*self.report.doubts, *preliminary, *self.doubts))


def _printed_standing(report: Report) -> Standing:
    heading = report.body[:_HEADING_LENGTH]
    return next((standing for standing, title in _PRINTED_STANDINGS.items() if title.search(heading)), Standing.FINAL)


def _declared_successions(entries: Sequence[_Entry]) -> Iterator[tuple[_Entry, _Entry]]:
    replacers = {target: entry for entry in entries for target in entry.version.replaces - entry.version.ids}
    series: defaultdict[tuple[str, ...], list[_Entry]] = defaultdict(list)
    for entry in entries:
        if entry.version.series:
            series[entry.version.series].append(entry)
        if new := next((replacers[own] for own in sorted(entry.version.ids) if own in replacers), None):
            yield entry, new
    for versions in series.values():
        yield from _successions_within(versions)


def _successions_within(versions: Sequence[_Entry]) -> Iterator[tuple[_Entry, _Entry]]:
    """A cancellation ends all that came before it. Of the rest the highest standing wins, then the latest."""
    cancellations = [entry for entry in versions if entry.version.standing is Standing.WITHDRAWN]
    cancellation = max(cancellations, key=lambda entry: entry.version.order, default=None)
    live = []
    for entry in versions:
        if entry.version.standing is Standing.WITHDRAWN:
            continue
        if cancellation and entry.version.order <= cancellation.version.order:
            yield entry, cancellation
        else:
            live.append(entry)
    if latest := max(live, key=_rank, default=None):
        yield from ((entry, latest) for entry in live if _rank(entry) < _rank(latest))


def _rank(entry: _Entry) -> tuple[Standing, float]:
    return entry.version.standing, entry.version.order


def _count_copies_once(entries: Sequence[_Entry]) -> None:
    """The same words on another date, or about another patient, are another report."""
    firsts: dict[tuple[str, str], _Entry] = {}
    for entry in sorted(entries, key=lambda entry: (-entry.version.standing, entry.report.document.date is None)):
        if entry.skipped:
            continue
        words, header = "".join(entry.report.body.split()), entry.report.document.text[: entry.report.body_start]
        context = f"{header}{entry.report.document.date or ''}"
        first = firsts.setdefault((words, context), entry)
        firsts.setdefault((words, ""), entry)
        if first is not entry:
            entry.skipped = Skipped(entry.name, "duplicate", f"the same text as {first.name}")


def _printed_successions(entries: Sequence[_Entry]) -> Iterator[tuple[_Entry, _Entry]]:
    """Reports that say only in their heading that they are corrected or preliminary."""
    marked = [entry for entry in entries if entry.version.standing is not Standing.FINAL and not entry.report.version]
    for entry in sorted(marked[:_MOST_COMPARED], key=_rank):
        others = [other for other in entries if other is not entry and not other.skipped]
        if entry.version.standing is Standing.PRELIMINARY:
            final = (new for new in others if new.version.standing > Standing.PRELIMINARY and _is_reissued(entry, new))
            yield from ((entry, new) for new in islice(final, 1))
            continue
        earlier = [old for old in others if old.version.standing < Standing.CORRECTED and _is_reissued(old, entry)]
        if len(earlier) == 1:
            yield earlier[0], entry
        related = earlier + [other for other in others if entry.accession and other.accession == entry.accession]
        if standing := next((other for other in related if not other.skipped), None):
            entry.doubts.append(f"may correct {standing.name}, and both were read")


def _is_reissued(old: _Entry, new: _Entry) -> bool:
    if old.accession and new.accession:
        return old.accession == new.accession and share_repeated(old.phrases, new.phrases) >= _REISSUED_WITH_ACCESSION
    same_day = old.dates <= new.dates and old.report.document.date in (None, new.report.document.date)
    return same_day and share_repeated(old.phrases, new.phrases) >= _REISSUED_WITHOUT
