"""Finding a table's header, and which of its columns hold what."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tumorboard.evidence import BadUsage, UnreadableFile
from tumorboard.evidence.knowledge import Knowledge, load_knowledge
from tumorboard.intake.cohorts.values import DateOrder

ROLES = ("id", "accession", "date", "kind", "line", "site", "edition")

_LONGEST_NAME = 60
_GOLD = "gold"


@dataclass(frozen=True, slots=True, kw_only=True)
class Columns:
    """Which columns of a table hold what. Those not named here are found by their usual names."""

    id: str | None = None
    text: str | Sequence[str] = ()
    date: str | None = None
    accession: str | None = None
    line: str | None = None
    """Orders the rows of a report that is split over several."""
    date_order: DateOrder | None = None
    """How to read 03/04/2020, where the column's other dates do not show it."""
    sheet: str | None = None
    """By default every visible sheet of a workbook that has a table of reports."""

    def __post_init__(self) -> None:
        if self.date_order not in ("dmy", "mdy", None):
            raise BadUsage(f'The order of dates is "dmy" or "mdy", not "{self.date_order}".')
        object.__setattr__(self, "text", (self.text,) if isinstance(self.text, str) else tuple(self.text))

    def named(self) -> dict[str, str]:
        chosen = {"id": self.id, "date": self.date, "accession": self.accession, "line": self.line}
        return {role: name for role, name in chosen.items() if name}


class _TextNames(Knowledge):
    endings: tuple[str, ...]
    unless: tuple[str, ...]
    sections: tuple[str, ...]
    addenda: tuple[str, ...]
    last_resort: tuple[str, ...]


class _UsualNames(Knowledge):
    id: tuple[str, ...]
    accession: tuple[str, ...]
    date: tuple[str, ...]
    kind: tuple[str, ...]
    line: tuple[str, ...]
    site: tuple[str, ...]
    edition: tuple[str, ...]
    text: _TextNames


@dataclass(frozen=True, slots=True)
class Layout:
    header: tuple[str, ...]
    roles: Mapping[str, int]
    texts: tuple[int, ...]
    sections: frozenset[int]
    """The text columns that are parts of one report. Each of the others holds a whole one."""
    gold: Mapping[str, int]

    @property
    def has_whole_reports(self) -> bool:
        return any(_names_a_report(_key(self.header[index])) for index in self.texts)

    def describe(self) -> str:
        used = {role: [index] for role, index in self.roles.items()} | {"text": list(self.texts)}
        taken = {*self.roles.values(), *self.texts, *self.gold.values()}
        used["not read"] = [index for index, name in enumerate(self.header) if name and index not in taken]
        return "; ".join(
            f"{role}: {', '.join(self.header[index] for index in indexes)}" for role, indexes in used.items() if indexes
        )


def layout_of(cells: Sequence[str], columns: Columns) -> Layout | None:
    """What each column holds, if these cells are a header with a column for the id and one for the text."""
    keys = [_key(cell) for cell in cells]
    named = {role: _key(name) for role, name in columns.named().items()}
    if not {*named.values(), *map(_key, columns.text)} <= set(keys):
        return None
    texts = _text_columns(keys, columns)
    roles = {role: keys.index(key) for role, key in named.items()}
    for role in ROLES:
        free = [key for key in _usual(role) if key in keys and keys.index(key) not in (*roles.values(), *texts)]
        if free and role not in roles:
            roles[role] = keys.index(free[0])
    if "id" not in roles and "accession" in roles:
        roles["id"] = roles["accession"]
    if "id" not in roles or not texts:
        return None
    names = _names().text
    parts = _keys(names.sections + names.addenda)
    sections = frozenset(index for index in texts if keys[index] in parts and len(texts) > 1)
    gold = {key.removeprefix(_GOLD): index for index, key in enumerate(keys) if key.startswith(_GOLD)}
    header = tuple(" ".join(cell.split())[:_LONGEST_NAME] for cell in cells)
    return Layout(header, roles, tuple(texts), sections, gold)


def no_header(name: str, rows: Sequence[Sequence[str]], columns: Columns) -> UnreadableFile:
    """Why none of the first rows is a header."""
    seen = [[_key(cell) for cell in cells] for cells in rows]
    for wanted in (*columns.named().values(), *columns.text):
        if not any(_key(wanted) in keys for keys in seen):
            return UnreadableFile(name, f'it has no column named "{wanted}"')
    if any(_text_columns(keys, columns) for keys in seen):
        return UnreadableFile(name, "no column has a usual name for a patient's id", "Name it with --id-column.")
    return UnreadableFile(
        name,
        "it is not JSON Lines, nor a table with a usual name for its column of reports",
        "Name the columns with --text-column and --id-column.",
    )


def _text_columns(keys: Sequence[str], columns: Columns) -> list[int]:
    def among(wanted: tuple[str, ...]) -> list[int]:
        return [index for index, key in enumerate(keys) if key in wanted]

    if columns.text:
        return among(_keys(tuple(columns.text)))
    names = _names().text
    addenda = among(_keys(names.addenda))
    whole = tuple(key for key in keys if _names_a_report(key) and key not in map(_key, columns.named().values()))
    found = among(whole) or among(_keys(names.sections)) or among(_keys(names.last_resort))
    return found and found + addenda


def _names_a_report(key: str) -> bool:
    names = _names().text
    return key.endswith(names.endings) and not any(word in key for word in _keys(names.unless + names.addenda))


def _key(name: str) -> str:
    if len(name) > 4 * _LONGEST_NAME:
        return ""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@cache
def _keys(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_key, names))


def _usual(role: str) -> tuple[str, ...]:
    return _keys(getattr(_names(), role))


@cache
def _names() -> _UsualNames:
    return load_knowledge(files("tumorboard.intake.cohorts") / "columns.toml", _UsualNames)
