"""The conditions of a rule file, such as `t is T1/T2 and not ecog > 1`, parsed once and tested in three values.

A test gives True, False, or None when the record does not say. An unknown never counts as met, and nor does its denial.
"""

import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from typing import Any, Protocol, TypeAlias

Facts: TypeAlias = Mapping[str, Any]
"""By name: a number, a set of words, or a flag. What is unknown is left out."""

MAX_LENGTH = 600
MAX_DEPTH = 12


class Mistake(ValueError):
    """A rule that makes no sense. `word` helps to find its line."""

    def __init__(self, cause: str, word: str = "") -> None:
        super().__init__(cause)
        self.word = word


def check_name(word: str, known: Collection[str], what: str) -> str:
    if word not in known:
        nearest = get_close_matches(word, known, n=1)
        raise Mistake(f'"{word}" is not {what}' + (f' (did you mean "{nearest[0]}"?)' if nearest else ""), word)
    return word


class Scalar(Enum):
    FLAG = "flag"
    NUMBER = "number"


FactType: TypeAlias = Scalar | frozenset[str]
"""A set gives the words that the fact can hold."""


Ask: TypeAlias = tuple[str, float | None]
"""A fact's name, and for a number the bound that it is compared with."""


class Test(Protocol):
    def holds(self, facts: Facts) -> bool | None: ...

    def rests_on(self, facts: Facts) -> Iterable[str]:
        """The facts that decide the answer, as `name` or `name:word`."""

    def asks(self) -> Iterable[Ask]: ...


@dataclass(frozen=True, slots=True)
class _Flag:
    """An illness or sign that the record never mentions is taken as absent; `known` tells the two apart."""

    name: str

    def holds(self, facts: Facts) -> bool:
        return facts.get(self.name) is True

    def rests_on(self, facts: Facts) -> Iterable[str]:
        return (self.name,)

    def asks(self) -> Iterable[Ask]:
        return ((self.name, None),)


@dataclass(frozen=True, slots=True)
class _Known:
    name: str

    def holds(self, facts: Facts) -> bool:
        return self.name in facts

    def rests_on(self, facts: Facts) -> Iterable[str]:
        return (self.name,)

    def asks(self) -> Iterable[Ask]:
        return ((self.name, None),)


@dataclass(frozen=True, slots=True)
class _Comparison:
    name: str
    compare: Callable[[float, float], bool]
    bound: float

    def holds(self, facts: Facts) -> bool | None:
        value = facts.get(self.name)
        return None if value is None else self.compare(value, self.bound)

    def rests_on(self, facts: Facts) -> Iterable[str]:
        return (self.name,)

    def asks(self) -> Iterable[Ask]:
        return ((self.name, self.bound),)


@dataclass(frozen=True, slots=True)
class _Among:
    name: str
    words: frozenset[str]
    least: int

    def holds(self, facts: Facts) -> bool | None:
        held = facts.get(self.name)
        return None if held is None else len(self.words & held) >= self.least

    def rests_on(self, facts: Facts) -> Iterable[str]:
        held = self.words & facts.get(self.name, self.words)
        return [f"{self.name}:{word}" for word in sorted(held)] if held and self.name in facts else (self.name,)

    def asks(self) -> Iterable[Ask]:
        return ((self.name, None),)


@dataclass(frozen=True, slots=True)
class _Mapped:
    """`not`, `shown` or `possible`: each turns the inner answer into another."""

    inner: Test
    answers: Mapping[bool | None, bool | None]

    def holds(self, facts: Facts) -> bool | None:
        return self.answers[self.inner.holds(facts)]

    def rests_on(self, facts: Facts) -> Iterable[str]:
        return self.inner.rests_on(facts)

    def asks(self) -> Iterable[Ask]:
        return self.inner.asks()


@dataclass(frozen=True, slots=True)
class _Joined:
    """`or` when one True settles it, `and` when one False does."""

    parts: tuple[Test, ...]
    settled_by: bool

    def holds(self, facts: Facts) -> bool | None:
        settled_by = self.settled_by
        result: bool | None = not settled_by
        for part in self.parts:
            answer = part.holds(facts)
            if answer is settled_by:
                return answer
            if answer is None:
                result = None
        return result

    def rests_on(self, facts: Facts) -> Iterable[str]:
        answer = self.holds(facts)
        return [name for part in self.parts if part.holds(facts) is answer for name in part.rests_on(facts)]

    def asks(self) -> Iterable[Ask]:
        return [ask for part in self.parts for ask in part.asks()]


def all_of(tests: Iterable[Test]) -> Test:
    parts = tuple(tests)
    return parts[0] if len(parts) == 1 else _Joined(parts, settled_by=False)


_PREFIXES: dict[str, dict[bool | None, bool | None]] = {
    "not": {True: False, False: True, None: None},
    "shown": {True: True, False: False, None: False},
    "possible": {True: True, False: False, None: True},
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_TOKEN = re.compile(r"[<>]=?|[\w.-]+|\S")
_NUMBER = re.compile(r"\d+(\.\d+)?")


def parse(text: str, types: Mapping[str, FactType], named: Mapping[str, Test]) -> Test:
    """`types` holds the facts that a condition may ask about, and `named` the conditions that it may build on."""
    if len(text) > MAX_LENGTH:
        raise Mistake(f"a condition is limited to {MAX_LENGTH} characters")
    return _Parser(text, types, named).whole()


class _Parser:
    def __init__(self, text: str, types: Mapping[str, FactType], named: Mapping[str, Test]) -> None:
        self._ahead: list[str] = _TOKEN.findall(text)[::-1]
        self._types, self._named = types, named

    def whole(self) -> Test:
        test = self._either(0)
        if self._ahead:
            raise Mistake(f'"and" or "or" is missing before "{self._ahead[-1]}"', self._ahead[-1])
        return test

    def _either(self, depth: int) -> Test:
        parts = [self._both(depth)]
        while self._skip("or"):
            parts.append(self._both(depth))
        return parts[0] if len(parts) == 1 else _Joined(tuple(parts), settled_by=True)

    def _both(self, depth: int) -> Test:
        parts = [self._single(depth)]
        while self._skip("and"):
            parts.append(self._single(depth))
        return all_of(parts)

    def _single(self, depth: int) -> Test:
        if depth > MAX_DEPTH:
            raise Mistake(f"a condition is nested more than {MAX_DEPTH} deep")
        word = self._next()
        if word in _PREFIXES:
            return _Mapped(self._single(depth + 1), _PREFIXES[word])
        if word == "known":
            return _Known(check_name(self._next(), self._types, "a fact"))
        if word == "(":
            inner = self._either(depth + 1)
            if not self._skip(")"):
                raise Mistake("a bracket is left open", "(")
            return inner
        if word in self._named:
            return self._named[word]
        if word not in self._types:
            check_name(word, [*self._types, *self._named], "a fact, or a condition defined earlier")
        return self._about(word)

    def _about(self, name: str) -> Test:
        held = self._types[name]
        if held is Scalar.FLAG:
            return _Flag(name)
        verb = self._ahead.pop() if self._ahead else ""
        if held is Scalar.NUMBER:
            if verb not in _COMPARISONS or not _NUMBER.fullmatch(bound := self._next()):
                raise Mistake(f'"{name}" is a number: compare it, as in "{name} <= 1"', name)
            return _Comparison(name, _COMPARISONS[verb], float(bound))
        if verb not in ("is", "has"):
            raise Mistake(f'"{name}" must be followed by "is" or "has"', name)
        least = 1
        if self._ahead[-2:-1] == ["of"] and self._ahead[-1].isdecimal():
            least = int(self._next())
            self._next()
        words = [self._next()]
        while self._skip("/"):
            words.append(self._next())
        return _Among(name, frozenset(check_name(word, held, f"a value of {name}") for word in words), least)

    def _next(self) -> str:
        if not self._ahead:
            raise Mistake("a condition ends too soon")
        return self._ahead.pop()

    def _skip(self, word: str) -> bool:
        found = bool(self._ahead) and self._ahead[-1] == word
        if found:
            self._ahead.pop()
        return found
