"""Checking what callers pass: lists of words or texts, and whole numbers."""

from collections.abc import Iterable, Sized
from numbers import Integral
from typing import Any

import numpy as np

from gramvec._base.errors import InputError, QueryError
from gramvec._io.tables import frames
from gramvec._io.tables.record import listed
from gramvec._io.tables.values import is_missing


def string_list(strings: Any, param: str) -> list[str]:
    """Turn an iterable, a column or a data frame of one column into a list.

    A list is returned as it is. Call `not_strings` if an item then proves not to be a string.
    """
    if isinstance(strings, list):
        return strings
    if isinstance(strings, str):
        raise QueryError(f"{param} must be a list of strings, not one string", param)
    if isinstance(strings, tuple):
        return list(strings)
    if frames.is_frame(strings):
        if len(columns := frames.columns_of(strings)) != 1:
            problem = f"{param} is a data frame of {len(columns)} columns"
            raise QueryError(f"{problem}; pass one of: {listed(columns)}", param)
        [strings] = columns.values()
    if frames.is_column(strings):
        return list(frames.column_values(strings))
    if not isinstance(strings, Iterable):
        raise QueryError(f"{param} must be a list of strings", param)
    return list(strings)


def query_list(queries: Any) -> list[Any]:
    """List words or vectors. A data frame's rows are vectors if it holds several numbers each."""
    if frames.is_frame(queries) and len(named := frames.columns_of(queries)) > 1:
        columns = [np.asarray(column) for column in named.values()]
        if not any(isinstance(value, str) for column in columns for value in column[:1]):
            return list(zip(*columns, strict=True))
    if isinstance(queries, str) or not isinstance(queries, Iterable | Sized):
        raise QueryError("queries must be a list of words or vectors", "queries")
    return string_list(queries, "queries")


def not_strings(strings: list[Any], param: str) -> QueryError | None:
    """The error that names the first item that is not valid text, if there is one."""
    for row, item in enumerate(strings):
        if isinstance(item, str):
            try:
                item.encode()
                continue
            except UnicodeError:
                problem = f"is not valid Unicode: row {row:,} holds a lone surrogate"
        elif is_missing(item):
            problem = f"must be text (str), but row {row:,} is missing; drop it, or fill in ''"
        else:
            problem = f"must be text (str), but row {row:,} is of type {type(item).__name__}"
        return QueryError(f"{param} {problem}", param)
    return None


def check_whole(least: int, *, optional: bool = False, **settings: object) -> None:
    """Refuse a setting that is no whole number from `least` on. An `optional` one may be None."""
    for name, value in settings.items():
        if not (int(value) >= least if isinstance(value, Integral) else optional and value is None):
            problem = f"must be a whole number of at least {least}, not {value!r:.80}"
            raise InputError(f"`{name}` {problem}")
