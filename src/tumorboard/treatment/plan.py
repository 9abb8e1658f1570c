"""The options that a board can weigh, what was ruled out and why, and what is still missing."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from tumorboard.evidence import Evidence
from tumorboard.treatment.text import Text


@dataclass(frozen=True, slots=True)
class Ground:
    """A statement about this patient and what it rests on. One that rests on a silence has no evidence."""

    says: Text
    evidence: tuple[Evidence, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"says": self.says.en, "evidence": [item.to_json() for item in self.evidence]}


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    name: Text
    components: tuple[str, ...]
    """Every drug and modality in the name, alternatives included, less those that were ruled out."""
    preferred: bool
    source: str
    """The trial, or "practice"."""
    regions: tuple[str, ...]
    """Where this use is approved, of "us", "eu" and "cn". Empty for an off-label use."""
    checked: str
    """What the rule was checked against, or "unchecked"."""
    note: Text | None = None
    met: tuple[Ground, ...] = ()
    missing: tuple[Text, ...] = ()
    """Clearances that the record lacks. They make the option conditional."""
    cautions: tuple[Ground, ...] = ()

    @property
    def conditional(self) -> bool:
        return bool(self.missing)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name.en,
            "components": list(self.components),
            "rank": "preferred" if self.preferred else "alternative",
            "source": self.source,
            "regions": list(self.regions),
            "checked": self.checked,
            "note": self.note and self.note.en,
            "met": _each(self.met),
            "conditional": self.conditional,
            "missing": [fact.en for fact in self.missing],
            "cautions": _each(self.cautions),
        }


@dataclass(frozen=True, slots=True)
class Excluded:
    """An option that would otherwise apply, or one drug dropped from a choice of several."""

    id: str
    name: Text
    components: tuple[str, ...]
    """Those that are ruled out."""
    reasons: tuple[Ground, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name.en,
            "components": list(self.components),
            "reasons": _each(self.reasons),
        }


@dataclass(frozen=True, slots=True)
class Branch:
    """The plan under one answer to an open question."""

    condition: Text
    settled_by: Text
    scenario: str
    scenario_label: Text
    options: tuple[Option, ...]
    """All of them if the scenario is another; otherwise those that the answer would add."""
    evidence: tuple[Evidence, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "condition": self.condition.en,
            "settled_by": self.settled_by.en,
            "scenario": self.scenario,
            "options": _each(self.options),
            "evidence": [item.to_json() for item in self.evidence],
        }


@dataclass(frozen=True, slots=True)
class Notice:
    """An urgent finding, a missing test or a follow-up schedule: what it is, and what to do."""

    id: str
    title: Text
    action: Text | None = None
    checked: str = "unchecked"
    evidence: tuple[Evidence, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title.en,
            "action": self.action and self.action.en,
            "checked": self.checked,
            "evidence": [item.to_json() for item in self.evidence],
        }


@dataclass(frozen=True, slots=True)
class Plan:
    scenario: str
    scenario_label: Text
    knowledge_date: datetime.date
    """The day that the rule files run to."""
    grounds: tuple[Ground, ...] = ()
    """Why this scenario."""
    provisional: tuple[Text, ...] = ()
    """What the route had to assume, for want of a result."""
    alerts: tuple[Notice, ...] = ()
    options: tuple[Option, ...] = ()
    branches: tuple[Branch, ...] = ()
    excluded: tuple[Excluded, ...] = ()
    workup: tuple[Notice, ...] = ()
    follow_up: tuple[Notice, ...] = ()
    region: str | None = None
    guideline: str | None = None
    """The name of the hospital's rule file, if one was laid over ours."""

    def evidence(self) -> Iterator[Evidence]:
        options = (*self.options, *(option for branch in self.branches for option in branch.options))
        grounds = (
            *self.grounds,
            *(ground for option in options for ground in (*option.met, *option.cautions)),
            *(reason for excluded in self.excluded for reason in excluded.reasons),
        )
        holders: tuple[Ground | Branch | Notice, ...] = (*grounds, *self.branches, *self.alerts, *self.workup)
        for holder in (*holders, *self.follow_up):
            yield from holder.evidence

    def to_json(self) -> dict[str, Any]:
        return {
            "scenario": self.scenario,
            "grounds": _each(self.grounds),
            "provisional": [fact.en for fact in self.provisional],
            "alerts": _each(self.alerts),
            "options": _each(self.options),
            "branches": _each(self.branches),
            "excluded": _each(self.excluded),
            "workup": _each(self.workup),
            "follow_up": _each(self.follow_up),
            "region": self.region,
            "guideline": self.guideline,
            "knowledge_date": self.knowledge_date.isoformat(),
        }


def _each(items: Iterable[Ground | Option | Excluded | Branch | Notice]) -> list[dict[str, Any]]:
    return [item.to_json() for item in items]
