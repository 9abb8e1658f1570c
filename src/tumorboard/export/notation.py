"""How a stage is written, wherever it is shown."""

from collections.abc import Iterable

from tumorboard.evidence import Claim
from tumorboard.staging.stage import Flag, Reason, Stage


def category(claim: Claim[str], axis: str) -> str:
    """Such as "cT2a". An M that nothing assessed is "M?", since there has been no MX since the 7th edition."""
    return f"{claim.prefix or ''}{claim.value}" if claim.value else f"{axis.upper()}?"


def categories(stage: Stage) -> dict[str, Claim[str]]:
    return {"t": stage.t, "n": stage.n, "m": stage.m}


def tnm(stage: Stage) -> str:
    return " ".join(category(claim, axis) for axis, claim in categories(stage).items())


def flags_by_reason(flags: Iterable[Flag]) -> dict[Reason, list[Flag]]:
    """The most pressing reason first."""
    grouped: dict[Reason, list[Flag]] = {reason: [] for reason in Reason}
    for flag in dict.fromkeys(flags):
        grouped[flag.reason].append(flag)
    return {reason: found for reason, found in grouped.items() if found}
