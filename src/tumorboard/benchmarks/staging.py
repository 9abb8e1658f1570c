"""The staging benchmark: T, N, M and the group against their labels, exactly and by the digit."""

import re
from collections.abc import Callable, Collection
from functools import partial

from tumorboard.benchmarks.labels import Labels, StageLabels
from tumorboard.benchmarks.runner import Benchmark
from tumorboard.benchmarks.scorecard import Mark, Metric
from tumorboard.evidence import Claim, Patient, Status
from tumorboard.export.notation import categories
from tumorboard.pipeline import patient as pipeline
from tumorboard.pipeline.options import Options
from tumorboard.pipeline.result import Result
from tumorboard.staging.stage import Stage

AXES = ("t", "n", "m")
UNKNOWN = "unknown"

STAGE_METRICS = (
    Metric("t", "T", step=True, categorical=True),
    Metric("n", "N", step=True, categorical=True),
    Metric("m", "M", step=True, categorical=True),
    Metric("tnm", "TNM", categorical=True),
    Metric("group", "Group", step=True, categorical=True),
)
CURRENT_METRICS = (
    Metric("current_t", "Current T", step=True),
    Metric("current_n", "Current N", step=True),
    Metric("current_m", "Current M", step=True),
    Metric("current_tnm", "Current TNM"),
    Metric("current_group", "Current group", step=True),
)
_METRICS = (
    *STAGE_METRICS,
    *(Metric(f"{metric.name}_digit", f"{metric.title} by the digit", categorical=True) for metric in STAGE_METRICS),
    *CURRENT_METRICS,
    Metric("null_left_unknown", "Null left unknown"),
)

_DIGIT = re.compile(r"[TNM]\d|IV|I{1,3}")


def staging_benchmark(options: Options) -> Benchmark[Patient, Labels, Result]:
    pipeline.check_options(options)
    solve = partial(pipeline.assess, options=options)
    return Benchmark("staging", _METRICS, solve, partial(mark_stages, options.derive_only), needs_a_person)


def needs_a_person(result: Result) -> bool:
    return result.stage is None or any(stage and stage.needs_review for stage in (result.stage, result.current))


def mark_stages(derive_only: bool, labels: Labels, result: Result | None) -> dict[str, Mark]:
    gold, scorable = labels.gold, labels.scorable(derive_only)
    claims = _claims(result.stage, result.reason or "") if result else _claims(None, "")
    marks = _compare(gold, claims, scorable, str)
    marks |= {f"{name}_digit": mark for name, mark in _compare(gold, claims, scorable, _digit).items()}
    if gold.current:
        now = _claims(result.current if result else None, "the result has no current extent")
        marks |= {f"current_{name}": mark for name, mark in _compare(gold.current, now, claims.keys(), str).items()}
    if nulls := [name for name in scorable if gold.is_null(name)]:
        left = result is not None and all(claims[name].status is Status.UNKNOWN for name in nulls)
        marks["null_left_unknown"] = Mark(left)
    return marks


def _claims(stage: Stage | None, why_none: str) -> dict[str, Claim[str]]:
    if stage is None:
        return dict.fromkeys((*AXES, "group"), Claim("no stage", Status.UNKNOWN, why_none))
    return {**categories(stage), "group": stage.group}


def _compare(
    gold: StageLabels, claims: dict[str, Claim[str]], scorable: Collection[str], grain: Callable[[str], str]
) -> dict[str, Mark]:
    marks = {}
    for name, claim in claims.items():
        if name in scorable and (label := getattr(gold, name)) is not None:
            # Registries write MX where a result has null.
            expected, got = grain(UNKNOWN if label == "MX" else label), grain(claim.value or UNKNOWN)
            marks[name] = Mark(expected == got, expected, got, claim.why, claim.evidence)
    together = [marks[axis] for axis in AXES if axis in marks]
    if together and all(axis in marks or gold.is_null(axis) for axis in AXES):
        marks["tnm"] = Mark(all(mark.right for mark in together), " ".join(mark.expected for mark in together))
    return marks


def _digit(label: str) -> str:
    """T2 for T2a, and III for IIIB. A label with no digit, such as Tis or NX, stays as it is."""
    found = _DIGIT.match(label)
    return found[0] if found else label
