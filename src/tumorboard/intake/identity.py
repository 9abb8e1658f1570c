"""Signs that documents are of different patients, from the names, numbers and birth dates printed on them."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches

from tumorboard.intake.source import Report

Value = frozenset[str]

_VALUE = re.compile(r"[:：#][ \t*:]{0,20}(?=([^\r\n]{1,60}))")
_LONGEST_LABEL = 25
_LABEL = re.compile(
    r"(?:(?P<names>\bpatient(?:'s)?(?: name)?|^name|姓 {0,4}名)"
    r"|(?P<numbers>\b(?:mrn|(?:medical record|hospital|nhs) (?:number|no\.?|#)|patient id)|病[案历]号)"
    r"|(?P<births>\b(?:dob|d\.o\.b\.?|date of birth|birth ?date)|出生日期)"
    r"|(?P<sexes>\b(?:sex|gender)|性 {0,4}别))"
    r"[ *]{0,3}\Z",
    re.IGNORECASE | re.MULTILINE,
)
_END_OF_NAME = re.compile(
    r"\s\s|[\t|(（;\d]|\S+ ?[:：#]|\b(?:Date|Medical|Record|Hospital|Patient|Birth|Age)\b|性别|年龄"
)
_CHINESE_NAME = re.compile(r"[\u3400-\u9fff]{2,4}")
_NOT_A_NAME = {"mr", "mrs", "ms", "miss", "dr", "jr", "sr", "redacted", "unknown", "name", "male", "female"}
_NUMBER = re.compile(r"[A-Z-]{0,8}\d(?:[A-Z\d-]| (?=\d{3}))*", re.IGNORECASE)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_SEXES = {"m": "m", "male": "m", "男": "m", "f": "f", "female": "f", "女": "f"}
_PLURALS = {
    "names": "names",
    "numbers": "record numbers",
    "births": "birth dates",
    "sexes": "sexes",
    "keys": "patient ids",
}


def identity_warnings(reports: Sequence[Report]) -> list[str]:
    """Each identity is compared with the first value met of each kind. The warnings name files, never patients."""
    known: dict[str, tuple[Value, str]] = {}
    warnings: dict[str, str] = {}
    for report in reports:
        name = report.document.name
        for identity in _identities(report):
            agrees = {kind: _agree(kind, value, known[kind][0]) for kind, value in identity.items() if kind in known}
            if differing := _alarming(agrees):
                other = known[differing[0]][1]
                who = (
                    f"{name} may hold more than one patient"
                    if other == name
                    else f"{other} and {name} may be of different patients"
                )
                warnings.setdefault(name, f"{who}: the {' and '.join(_PLURALS[kind] for kind in differing)} differ.")
            else:
                known = {kind: (value, name) for kind, value in identity.items()} | known
    return list(warnings.values())


def _alarming(agrees: dict[str, bool]) -> list[str]:
    """People marry, and each hospital has its own numbers: either may differ if two other identifiers agree."""
    differing = [kind for kind, same in agrees.items() if not same]
    vouched_for = sum(agrees.get(kind, False) for kind in ("names", "numbers", "births")) >= 2
    return [] if vouched_for and "births" not in differing and "sexes" not in differing else differing


def _identities(report: Report) -> Iterator[dict[str, Value]]:
    """A label that comes again starts another identity."""
    identity = {"keys": frozenset([report.patient_key])} if report.patient_key else {}
    text = report.document.text
    for found in _VALUE.finditer(text):
        label = _LABEL.search(text, max(found.start() - _LONGEST_LABEL, 0), found.start())
        if label and (kind := label.lastgroup) and (value := _PARSERS[kind](found[1])):
            if kind in identity:
                yield identity
                identity = {}
            identity[kind] = value
    yield identity


def _agree(kind: str, one: Value, other: Value) -> bool:
    if kind != "names":
        return not one.isdisjoint(other)
    shorter, longer = sorted((one, other), key=len)
    return all(get_close_matches(word, longer, cutoff=0.75) for word in shorter)  # OCR misreads a letter


def _name(text: str) -> Value:
    text = _END_OF_NAME.split(text)[0]
    if chinese := _CHINESE_NAME.match(text):
        return frozenset([chinese[0].rstrip("男女")])
    words = re.findall(r"[^\W\d_]+", text.replace("'", ""))
    if sum(word[0].isupper() for word in words) < max(2, len(words) - 2):  # "Patient: Tolerated it well"
        return frozenset()
    return frozenset(word.casefold() for word in words if len(word) > 1) - _NOT_A_NAME


def _number(text: str) -> Value:
    found = _NUMBER.match(text)
    return frozenset([re.sub(r"\D", "", found[0]).lstrip("0")] if found else []) - {""}


def _birth(text: str) -> Value:
    """Every order in which the date could be meant, since 03/04 is a different day on each side of the Atlantic."""
    parts = re.findall(r"\d{1,4}|[a-z]{3,}", re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3", text.lower()))[:3]
    months = [_MONTHS.index(part[:3]) + 1 for part in parts if part[:3] in _MONTHS]
    numbers = [int(part) for part in parts if part.isdecimal()]
    if len(months) == 1 and len(numbers) == 2:
        day, year = numbers if numbers[0] <= 31 else numbers[::-1]
        readings = [(year, months[0], day)]
    elif len(numbers) == 3:
        a, b, c = numbers
        readings = [(a, b, c)] if a > 31 else [(c, a, b), (c, b, a)]
    else:
        readings = []
    return frozenset(f"{year % 100}-{month}-{day}" for year, month, day in readings if month <= 12 and day <= 31)


def _sex(text: str) -> Value:
    word = re.match(r"[男女]|[a-z]+(?![a-z/])", text.lower())
    return frozenset([_SEXES[word[0]]] if word and word[0] in _SEXES else [])


_PARSERS: dict[str, Callable[[str], Value]] = {"names": _name, "numbers": _number, "births": _birth, "sexes": _sex}
