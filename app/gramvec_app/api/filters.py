"""Filters as a query string and the command line write them."""

import re
from collections.abc import Iterable
from typing import Any

import gramvec

# Overlapping, since in `a>=b` the field may be named `a>`.
_SIGNS = re.compile(r"(?=([<>]=?|=))")
_BOUNDS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}


def parse_filter(
    conditions: Iterable[str] | None, columns: Iterable[str] = ()
) -> dict[str, Any] | None:
    """Turn each `FIELD=VALUE` into a value that the field may have, and `FIELD>=N` into a bound.

    `columns` are the collection's fields, whose names may hold such signs themselves.
    """
    found: dict[str, Any] = {}
    known = set(columns) if conditions else set()
    for condition in conditions or ():
        if not (signs := list(_SIGNS.finditer(condition))):
            problem = f"a filter is like brand=Sony or price>=10, and not {condition!r:.60}"
            raise gramvec.QueryError(problem, "filter")
        sign = next(
            (each for each in signs if condition[: each.start()].strip() in known), signs[0]
        )
        field, value = condition[: sign.start()], condition[sign.end(1) :]
        field, bound = field if field in known else field.strip(), _BOUNDS.get(sign[1])
        so_far = found.setdefault(field, {} if bound else [])
        if isinstance(so_far, list) and not bound:
            so_far.append(value)
        elif isinstance(so_far, dict) and bound and bound not in so_far:
            so_far[bound] = value
        else:
            problem = f"the filters on {field!r:.60} clash; give it some values, or one range"
            raise gramvec.QueryError(problem, "filter")
    return found or None
