"""The user's choices for reading text. `--help` lists them, so they load without NumPy."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from gramvec._base.errors import InputError

EncodingErrors = Literal["strict", "replace"]


def check_encoding(encoding: str, errors: str = "strict") -> None:
    """Refuse an unknown encoding, and a codec that is not for text, such as base64."""
    if errors not in get_args(EncodingErrors):
        raise InputError(f"`encoding_errors` must be 'strict' or 'replace', not {errors!r}")
    try:
        mark = "".encode(encoding)
    except LookupError:
        raise InputError(
            f"`encoding` {encoding!r} is unknown; try utf-8, utf-16, cp932 or latin-1"
        ) from None
    if len(mark) == 4:
        # Its byte order mark starts as that of UTF-16 does, and would be taken for it.
        raise InputError(f"`encoding` {encoding!r} is not read; save the file as UTF-8")


def field_names(field: str | Sequence[str] | None) -> tuple[str, ...]:
    """Turn the public argument `field` into distinct names."""
    if field is None:
        return ()
    names = tuple(field) if isinstance(field, Iterable) and not isinstance(field, str) else (field,)
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"`field` must be a name or a list of names, not {field!r}")
    return tuple(dict.fromkeys(map(str, names)))
