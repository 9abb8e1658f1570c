"""Drawing the patients that a person audits."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

from tumorboard.pipeline.cohort.outcome import Fate
from tumorboard.pipeline.cohort.summary import Tally

STRATA = ("unflagged", "flagged", "not_staged")


@dataclass(frozen=True, slots=True)
class Sample:
    positions: frozenset[int]
    """Of the drawn records in the cohort, counted from 0."""
    strata: dict[str, dict[str, int]]


def draw(tallies: Iterable[Tally], size: int, seed: int) -> Sample:
    """At random, in proportion from each stratum, and at least one from each.

    A confident wrong stage or a missed cancer raises no flag, so only a look at such records can find one.
    """
    members: dict[str, list[int]] = {stratum: [] for stratum in STRATA}
    for position, tally in enumerate(tallies):
        if tally.fate == Fate.STAGED:
            members["flagged" if tally.review_reasons else "unflagged"].append(position)
        elif tally.fate in (Fate.NO_CANCER, Fate.ANOTHER_SITE):
            members["not_staged"].append(position)
    shares = dict.fromkeys(STRATA, 0)
    for _ in range(min(size, sum(map(len, members.values())))):
        unspent = (stratum for stratum in STRATA if shares[stratum] < len(members[stratum]))
        shares[min(unspent, key=lambda stratum: shares[stratum] / len(members[stratum]))] += 1
    chance = random.Random(seed)
    drawn = (position for stratum in STRATA for position in chance.sample(members[stratum], shares[stratum]))
    return Sample(frozenset(drawn), {name: {"drawn": shares[name], "of": len(members[name])} for name in STRATA})
