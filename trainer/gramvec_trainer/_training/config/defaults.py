"""Default values that read as plain ones, but can be told from the same value given by a user."""

from typing import Any, TypeVar, cast

_Value = TypeVar("_Value")


class _Default:
    def __deepcopy__(self, memo: dict[int, Any]) -> object:
        """Copy as the plain type, so that `dataclasses.asdict` gives what any serialiser takes."""
        return type(self).__bases__[-1](self)


class _DefaultInt(_Default, int):
    pass


class _DefaultFloat(_Default, float):
    pass


class _DefaultStr(_Default, str):
    pass


def default(value: _Value) -> _Value:
    """Mark a number or a string as a default."""
    kinds: dict[type, type] = {int: _DefaultInt, float: _DefaultFloat, str: _DefaultStr}
    return cast(_Value, kinds[type(value)](value))


def is_given(value: object) -> bool:
    """Tell whether a setting's value is the user's own."""
    return value is not None and not isinstance(value, _Default)
