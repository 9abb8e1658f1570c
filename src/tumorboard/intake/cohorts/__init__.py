"""A file or folder of many patients in, a stream of records out."""

from tumorboard.intake.cohorts.columns import Columns
from tumorboard.intake.cohorts.jsonl import parse_record
from tumorboard.intake.cohorts.labelled import Labelled, read_labelled
from tumorboard.intake.cohorts.opening import open_cohort
from tumorboard.intake.cohorts.record import Cohort, Record

__all__ = ["Cohort", "Columns", "Labelled", "Record", "open_cohort", "parse_record", "read_labelled"]
