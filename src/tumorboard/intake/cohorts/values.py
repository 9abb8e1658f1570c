"""Dates, editions and keywords, as people and spreadsheets type them."""

import datetime
import re
import unicodedata
from typing import Literal, TypeAlias

DateOrder: TypeAlias = Literal["dmy", "mdy"]

_LONGEST_KEYWORD = 80
_BLANKS = frozenset({"", "-", "--", "?", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "unknown", "\\n"})
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = r"(?:(?:t|,? ) ?\d{1,2}[:\d].*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?)日?{_TIME}|月?))?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t?\d{4}.*)?")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_TIME}")
_DAY_THEN_NAME = re.compile(rf"(?P<day>\d\d?)[-. ]*(?P<month>[a-z]{{3,9}})[-., ]*(?P<year>\d{{4}}|\d\d){_TIME}")
_NAME_THEN_DAY = re.compile(rf"(?P<month>[a-z]{{3,9}})[-. ]*(?P<day>\d\d?)[a-z]{{0,2}}[-, ]+(?P<year>\d{{4}}){_TIME}")
_SERIAL = re.compile(r"([2-5]\d{4})(?:[.,]\d+)?")
_SERIAL_ZERO = datetime.date(1899, 12, 30)
_EDITION = re.compile(r"(?:ajcc|uicc|tnm|第|v|[-/ ])*(\d\d?)(?:[.,]0+)?(?:th|e)? ?(?:edition|ed|版)?")


def keyword(text: str) -> str | None:
    """A short value in its plain form, or None where it stands for no value."""
    plain = unicodedata.normalize("NFKC", text[:_LONGEST_KEYWORD]).strip().rstrip(".").lower()
    return None if plain in _BLANKS else plain


def whole_characters(text: str) -> str:
    """An escape in JSON or XLSX can stand for half of a character, which no library accepts as text."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def parse_edition(text: str) -> int | None:
    """Raises ValueError for anything but a number or a blank."""
    if (plain := keyword(text)) is None:
        return None
    if found := _EDITION.fullmatch(plain):
        return int(found[1])
    raise ValueError("not an edition")


def date_readings(text: str) -> dict[DateOrder, datetime.date]:
    """The date under each order of day and month that gives one. Empty for a blank; raises ValueError for no date."""
    if (plain := keyword(text)) is None:
        return {}
    found = _YEAR_LAST.fullmatch(plain)
    if not found:
        date = _plain_date(plain)
        return {"dmy": date, "mdy": date}
    first, second, year = int(found[1]), int(found[3]), _year(found[4])
    readings: dict[DateOrder, datetime.date] = {}
    if second <= 12:
        readings["dmy"] = datetime.date(year, second, first)
    if first <= 12 and not (found[2] == "." and readings):  # dots go with the day first
        readings["mdy"] = datetime.date(year, first, second)
    if not readings:
        raise ValueError("not a date")
    return readings


def _plain_date(text: str) -> datetime.date:
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        year, month, day = (int(part or 1) for part in found.groups())
        if 1900 < year < 2200:  # databases write the year 1900 or 9999 for "unknown"
            return datetime.date(year, month, day)
    elif found := _DAY_THEN_NAME.fullmatch(text) or _NAME_THEN_DAY.fullmatch(text):
        return datetime.date(_year(found["year"]), _MONTHS.index(found["month"][:3]) + 1, int(found["day"]))
    elif found := _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + datetime.timedelta(days=int(found[1]))
    raise ValueError("not a date")


def _year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    year = 2000 + int(digits)
    return year if year <= datetime.date.today().year else year - 100
