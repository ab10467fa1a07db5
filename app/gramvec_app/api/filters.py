"""Filters as a query string and the command line write them."""

from collections.abc import Iterable

import gramvec


def parse_filter(conditions: Iterable[str] | None) -> dict[str, list[str]] | None:
    """Turn each `FIELD=VALUE` into one of the values that its field may have."""
    values: dict[str, list[str]] = {}
    for condition in conditions or ():
        field, sign, value = condition.partition("=")
        if not sign:
            raise gramvec.QueryError(
                f"a filter is FIELD=VALUE, such as brand=Sony, and not {condition!r:.60}", "filter"
            )
        values.setdefault(field, []).append(value)
    return values or None
