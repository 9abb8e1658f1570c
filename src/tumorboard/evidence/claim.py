"""A value that we put before a clinician, with how sure it is and what it rests on."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

from tumorboard.evidence.support import Evidence

Value_co = TypeVar("Value_co", covariant=True)


class Status(StrEnum):
    SHOWN = "shown"  # the evidence decides it
    PRESUMED = "presumed"  # a convention fills a silence
    UNKNOWN = "unknown"  # nothing in the record could have shown it


@dataclass(frozen=True, slots=True)
class Claim(Generic[Value_co]):
    value: Value_co | None
    status: Status
    why: str
    evidence: tuple[Evidence, ...] = ()
    prefix: str | None = None
    """For a TNM category: c, p, yc, yp or r."""

    def __post_init__(self) -> None:
        if self.status is Status.SHOWN and not self.evidence:
            raise ValueError(f"{self.value} is marked as shown but has no evidence")

    def to_json(self) -> dict[str, Any]:
        fields = {
            "value": list(self.value) if isinstance(self.value, tuple) else self.value,
            "status": self.status.value,
            "why": self.why,
            "evidence": [item.to_json() for item in self.evidence],
        }
        if self.prefix is not None:
            fields["prefix"] = self.prefix
        return fields
