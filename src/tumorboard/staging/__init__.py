"""Findings and a disease's tables in, a stage out, with what could still change it."""

from tumorboard.staging.categories import Rules
from tumorboard.staging.engine import stage_before_surgery, stage_findings, with_flags
from tumorboard.staging.histology import decide_grade, decide_histology
from tumorboard.staging.stage import Conflict, Fact, Flag, Outcome, Question, Reason, Stage
from tumorboard.staging.tables import StagingTables

__all__ = [
    "Conflict",
    "Fact",
    "Flag",
    "Outcome",
    "Question",
    "Reason",
    "Rules",
    "Stage",
    "StagingTables",
    "decide_grade",
    "decide_histology",
    "stage_before_surgery",
    "stage_findings",
    "with_flags",
]
