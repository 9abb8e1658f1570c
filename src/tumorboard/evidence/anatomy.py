"""The places of one disease: the vocabulary that readers and rules share."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tumorboard.evidence.finding import Side
from tumorboard.evidence.knowledge import Knowledge

Facet = Literal[
    "part", "station", "structure", "organ", "nodal", "effect", "effusion", "serosa",
    "midline", "central", "lumen", "paired", "abdominal", "diffuse", "rare",
]  # fmt: skip


class Site(Knowledge):
    label: str
    facets: frozenset[Facet] = Field(alias="is")
    side: Side | None = None
    within: tuple[str, ...] = ()
    system: str | None = None
    fluid: str | None = None
    as_organ: str | None = None
    overlaps: str | None = None
    below_diaphragm: str | None = None
    effect_within_mm: tuple[float, str] | None = None


class Anatomy(Knowledge):
    source: str
    organ: str
    any_station: str
    spine: str
    other_part: str | None = None
    numbered: dict[int, str] = Field(default_factory=dict)
    site: dict[str, Site]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        named = [self.organ, self.any_station, self.spine, *self.numbered.values()]
        for site in self.site.values():
            named += [*site.within, *filter(None, (site.fluid, site.as_organ, site.overlaps, site.below_diaphragm))]
            named += site.effect_within_mm[1:] if site.effect_within_mm else ()
        if unknown := sorted(set(named) - set(self.site)):
            raise ValueError(f"no site is called {', '.join(unknown)}")
        return self

    def covers(self, region: str | None, site: str | None) -> bool:
        """Whether what is said of `region` is said of `site` too."""
        return region == site or (site is not None and region in self.site[site].within)
