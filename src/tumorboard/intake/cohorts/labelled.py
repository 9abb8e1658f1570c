"""A cohort with its right answers: JSON Lines with `gold`, or a filled-in audit sheet."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tumorboard.evidence import BadRecord, Patient, UnreadableFile
from tumorboard.intake.cohorts.opening import open_cohort
from tumorboard.intake.cohorts.record import Record
from tumorboard.intake.cohorts.values import keyword
from tumorboard.intake.settings import IntakeSettings

_CATEGORY = re.compile(r"(?:y?[cp]|r)?([tnm]?)(x|is|[0-4](?:mi|[a-d][12]?)?)")
_GROUP = re.compile(r"(?:stage|[cp]|yp|yc)? ?(0|iv|i{1,3}|[1-4])([a-c][1-3]?)?期?")
_ROMAN = {"1": "I", "2": "II", "3": "III", "4": "IV"}


@dataclass(frozen=True, slots=True)
class Labelled:
    id: str
    patient: Patient | BadRecord
    gold: Mapping[str, Any]
    meta: Mapping[str, Any]


def read_labelled(path: str | os.PathLike[str]) -> Iterator[Labelled]:
    """Each record in order. Of a table, only the patients for whom a `gold_` cell has been filled in."""
    with open_cohort(path) as cohort:
        if cohort.format == "folder":
            raise UnreadableFile(os.fspath(path), "a folder holds no labels", "Give JSON Lines or an audit sheet.")
        typed_by_hand, found = cohort.format in ("CSV", "XLSX"), False
        for record in cohort.records():
            if record.gold or not typed_by_hand:
                found = True
                gold = _tidied(record, cohort.name) if typed_by_hand else record.gold
                yield Labelled(record.id, _patient(record), gold, record.meta)
        if not found:
            raise UnreadableFile(os.fspath(path), "none of its gold_t, gold_n, gold_m or gold_group cells is filled in")


def _patient(record: Record) -> Patient | BadRecord:
    try:
        return record.patient(IntakeSettings())
    except (BadRecord, UnreadableFile) as error:
        return BadRecord(error.name, error.cause, error.remedy)


def _tidied(record: Record, file: str) -> dict[str, str | None]:
    """ "pT2A" and "2a" are both T2a. A slip of the hand stops the run, since it would be scored as our miss."""
    gold: dict[str, str | None] = {}
    for name, typed in record.gold.items():
        plain = keyword(typed)
        if plain is None or name not in ("t", "n", "m", "group"):
            gold[name] = plain
        elif name == "group" and (found := _GROUP.fullmatch(plain)):
            gold[name] = (_ROMAN.get(found[1], found[1]) + (found[2] or "")).upper()
        elif name == "group" and plain == "occult":
            gold[name] = plain
        elif name != "group" and (found := _CATEGORY.fullmatch(plain)) and found[1] in ("", name):
            gold[name] = name.upper() + found[2].replace("x", "X")
        else:
            raise UnreadableFile(f"{file}, row {record.rows[0]}", f'"{typed[:20]}" is no value for gold_{name}')
    return gold
