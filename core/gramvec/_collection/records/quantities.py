"""Reading numbers and dates from cells, as spreadsheets in different countries write them.

A text such as 1,299 or 3/4/2024 can be read in two ways. So each cell gets both readings, the
American one first, and its column decides. A reading that is impossible is NaN.
"""

import datetime
import math
import unicodedata

import regex

Readings = tuple[float, float]

UNREADABLE = math.nan, math.nan

_EPOCH = datetime.datetime(1970, 1, 1)
_ORNAMENTS = regex.compile(r"[\p{Sc}%円元]")
_NUMBERS = [
    regex.compile(
        rf"[-+]?([1-9]\d{{0,2}}(\d*|([{gap} '’]\d{{3}})+)|0*\d*)([{point}]\d*)?(e[-+]?\d+)?"
    )
    for gap, point in (",.", ".,")
]
_WITHOUT_GAPS = [str.maketrans("", "", ", '’"), str.maketrans(",", ".", ". '’")]
_DATE = regex.compile(r"(\d{1,4})([-/.年])(\d\d?)[-/.月](\d{1,4})日?(?:(?:T|,? )(.+))?")
_TIME = regex.compile(r"(\d\d?)(:\d\d.*?) ?(?:([AP])M|UTC)?", regex.IGNORECASE)


def read_number(value: object) -> Readings:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value, value
    if not isinstance(value, str):
        return UNREADABLE
    text = _ORNAMENTS.sub("", _plain(value)).strip().lower().replace("\u2212", "-")
    first, second = (
        _float(text.translate(table)) if pattern.fullmatch(text) else math.nan
        for pattern, table in zip(_NUMBERS, _WITHOUT_GAPS, strict=True)
    )
    return first, second


def read_date(value: object) -> Readings:
    """Read a date, with or without a time, as seconds since 1970. Without a zone it is UTC."""
    if not isinstance(value, str):
        return UNREADABLE
    if value[4:5] == "-" and not math.isnan(seconds := _iso_seconds(value)):
        return seconds, seconds
    if not (found := _DATE.fullmatch(_plain(value).strip())):
        return UNREADABLE
    first, separator, second, third, time = found.groups()
    if len(first) == 4:
        seconds = _seconds(first, second, third, time)
        return seconds, seconds
    day_first = _seconds(third, second, first, time)
    return (day_first if separator == "." else _seconds(third, first, second, time)), day_first


def has_time(date: str) -> bool:
    return ":" in _plain(date)


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds(year: str, month: str, day: str, time: str | None) -> float:
    if not (clock := _TIME.fullmatch(time or "0:00")):
        return math.nan
    hour, rest, half = int(clock[1]), clock[2], clock[3]
    hour = hour % 12 + 12 * (half in "pP") if half else hour
    return _iso_seconds(f"{year}-{month:0>2}-{day:0>2}T{hour:02}{rest}")


def _iso_seconds(text: str) -> float:
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        return math.nan
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
