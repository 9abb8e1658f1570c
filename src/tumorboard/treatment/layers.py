"""Rule files laid over one another, with each mistake traced back to its file and line."""

import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import ValidationError

from tumorboard.evidence import BadKnowledge
from tumorboard.treatment.conditions import Mistake, check_name
from tumorboard.treatment.schema import Rules

Place: TypeAlias = tuple[str | int, ...]
"""The keys that lead to a value, such as ("option", "DF1", "needs")."""

_WITHDRAWABLE = ("route", "borrow", "option", "exclusion", "question", "assumption", "alert", "workup", "follow_up")
_TOML_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_KEY = re.compile(r"""[\w-]+|"[^"]*"|'[^']*'""")


@dataclass(frozen=True, slots=True)
class Layer:
    name: str
    text: str

    def site(self, known: Collection[str]) -> str | None:
        """The one cancer that the file is for, if it names one."""
        site = _parsed(self).get("site")
        try:
            return None if site is None else check_name(str(site), known, "a cancer that has rules")
        except Mistake as mistake:
            raise BadKnowledge(self.name, f"line {_locate(self.text, ('site',), '')[1]}: site: {mistake}") from mistake


class Layers:
    """A later file adds rows, changes the keys that it gives of rows that exist, and can withdraw rows."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers = list(layers)
        self._merged: dict[str, Any] = {}
        self.withdrawn: set[str] = set()
        for layer in layers:
            self._lay(_parsed(layer))

    def rules(self) -> Rules:
        try:
            return Rules.model_validate(self._merged)
        except ValidationError as error:
            # A misspelt key also leaves the right one missing; the misspelling is the cause.
            first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
            causes = {"extra_forbidden": "there is no such key", "missing": "it is missing"}
            raise self._error(first["loc"], causes.get(first["type"], first["msg"])) from error

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Blame a `Mistake` on the line that holds this place."""
        try:
            yield
        except Mistake as mistake:
            raise self._error(place, str(mistake), mistake.word) from mistake

    def _lay(self, tables: dict[str, Any]) -> None:
        tables.pop("site", None)
        with self.at("withdraw"):
            self._withdraw(tables.pop("withdraw", []))
        for section, rows in tables.items():
            held = self._merged.get(section)
            if not isinstance(rows, dict) or not isinstance(held, dict):
                self._merged[section] = rows
                continue
            changed = {key: _overlaid(held.get(key), row) for key, row in rows.items()}
            # The first route that matches wins, so a later file's own routes go before the others.
            opening = {key: None for key in rows if key not in held} if section == "route" else {}
            self._merged[section] = opening | held | changed

    def _withdraw(self, ids: object) -> None:
        if not isinstance(ids, list):
            raise Mistake('it should be a list, as in withdraw = ["DF5"]')
        tables = [self._merged.get(section, {}) for section in _WITHDRAWABLE]
        for name in ids:
            self.withdrawn.add(check_name(str(name), [key for table in tables for key in table], "the id of a rule"))
        for table in tables:
            for name in self.withdrawn.intersection(table):
                del table[name]

    def _error(self, place: Place, cause: str, word: str = "") -> BadKnowledge:
        keys = tuple(key for key in place if isinstance(key, str))
        found = [(*_locate(layer.text, keys, word), layer.name) for layer in reversed(self._layers)]
        _, line, name = max(found, key=lambda candidate: candidate[0])
        return BadKnowledge(name, f"line {line}: {'.'.join(keys)}: {cause}")


def _overlaid(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    # Our source vouches for our row alone, and our translation for our wording alone.
    stale = {"zh"} if "en" in new else set()
    if new.keys() & {"regimen", "needs", "provided", "when", "affects", "regions"}:
        stale.add("checked")
    if "regimen" in new:
        stale |= {"name", "note"}
    return {key: value for key, value in old.items() if key not in stale} | new


def _parsed(layer: Layer) -> dict[str, Any]:
    try:
        return tomllib.loads(layer.text)
    except tomllib.TOMLDecodeError as error:
        position = _TOML_POSITION.search(str(error))
        line = (position and position[1]) or layer.text.rstrip().count("\n") + 1
        raise BadKnowledge(layer.name, f"line {line}: {_TOML_POSITION.sub('', str(error))}") from error
    except RecursionError as error:
        raise BadKnowledge(layer.name, "its brackets are nested too deeply") from error


def _locate(text: str, keys: tuple[str, ...], word: str) -> tuple[int, int]:
    """How many of the keys the text holds, and the line that holds them. `tomllib` keeps no positions."""
    depth, number, pinned = 0, 1, False
    table: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    for index, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line.startswith("["):
            table = path = _keys(line.partition("]")[0])
        elif "=" in line and _KEY.match(line) and not line.partition("=")[0].count('"') % 2:
            path = table + _keys(line.partition("=")[0])
        shared = min(len(path), len(keys))
        if path[:shared] != keys[:shared] or line.startswith("#"):
            continue
        has_word = bool(word) and word in line
        if shared > depth or (shared == depth and has_word and not pinned):
            depth, number, pinned = shared, index, has_word
    return depth, number


def _keys(dotted: str) -> tuple[str, ...]:
    return tuple(key.strip("\"'") for key in _KEY.findall(dotted))
