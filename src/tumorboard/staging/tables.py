"""The schema of a disease's staging file, and the lookups that it allows."""

import datetime
from functools import cached_property
from itertools import product
from typing import Literal, Self

from pydantic import model_validator

from tumorboard.evidence.knowledge import Knowledge

AXES = ("t", "n", "m")


class Condition(Knowledge):
    fact: Literal["primary", "invasion", "tumour", "node", "metastasis"]
    site: tuple[str, ...] = ()
    exactly: bool = False
    """The site itself, and not the sites within it."""
    outside: tuple[str, ...] = ()
    relation: Literal["same_part", "same", "opposite"] | None = None
    trait: str | None = None
    over_mm: float | None = None
    up_to_mm: float | None = None
    at_least: int = 1
    counting: Literal["sites", "lesions", "systems"] = "sites"


class Descriptor(Knowledge):
    says: str
    when: Condition
    category: dict[int, str]
    checked: bool = True


class Edition(Knowledge):
    first_year: int
    by_invasive_size: bool = False
    t: tuple[str, ...]
    n: tuple[str, ...]
    m: tuple[str, ...]
    metastatic: dict[str, str]
    groups: dict[str, tuple[str, ...]]

    def categories(self, axis: str) -> tuple[str, ...]:
        return self.t if axis == "t" else self.n if axis == "n" else self.m

    def meanings(self, axis: str, value: str | None) -> tuple[str, ...]:
        """Every category that a value could be. A coarse or unknown one stands for several."""
        categories = self.categories(axis)
        if value in categories:
            return (value,)
        if value is None or value.endswith("X"):
            return tuple(category for category in categories if category not in ("T0", "Tis"))
        return tuple(category for category in categories if category.startswith(value))

    def groups_for(self, t: str | None, n: str | None, m: str | None) -> tuple[str, ...]:
        key = (t, n, m)
        if key not in self._looked_up:
            cells = product(self.meanings("t", t), self.meanings("n", n), self.meanings("m", m))
            self._looked_up[key] = tuple(
                sorted(set(filter(None, (self._group(*cell) for cell in cells))), key=group_order)
            )
        return self._looked_up[key]

    @cached_property
    def _looked_up(self) -> dict[tuple[str | None, ...], tuple[str, ...]]:
        return {}

    def _group(self, t: str, n: str, m: str) -> str | None:
        if m in self.metastatic:
            return self.metastatic[m]
        row, column = self.groups.get(t, ()), self.n.index(n)
        return row[column] if column < len(row) else None


class EarlyTumour(Knowledge):
    """The limits for a tumour that is in situ or minimally invasive by its sizes alone."""

    whole_up_to_mm: float
    invasive_up_to_mm: float


class StagingTables(Knowledge):
    source: str
    as_of: datetime.date
    settled_by: dict[str, str]
    early: EarlyTumour | None = None
    edition: dict[int, Edition]
    descriptor: tuple[Descriptor, ...]

    @model_validator(mode="after")
    def _categories_exist(self) -> Self:
        for descriptor in self.descriptor:
            for number, category in descriptor.category.items():
                edition = self.edition.get(number)
                if not edition or category not in edition.categories(category[0].lower()):
                    raise ValueError(f'"{descriptor.says}": edition {number} has no {category}')
        return self

    def edition_in_force(self, year: int | None) -> int:
        return max(number for number, edition in self.edition.items() if year is None or edition.first_year <= year)


def group_order(group: str) -> tuple[int, str]:
    numeral = group.rstrip("ABC123")
    return ("0", "I", "II", "III", "IV").index(numeral), group
