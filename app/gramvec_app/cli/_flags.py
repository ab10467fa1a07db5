"""Rewording the library's messages, which name Python arguments, for the command line."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_ARGUMENT = re.compile(r"`(\w+)(?:=([^`]*))?`")


def flags_by_argument(commands: Iterable[Any]) -> dict[str, str]:
    """Map each option's Python name to its flag."""
    options = (each for command in commands for each in command.params)
    return {each.name.rstrip("_"): each.opts[0] for each in options if each.opts[0][0] == "-"}


def with_flags(message: str, flags: Mapping[str, str]) -> str:
    """Turn `force=True` into --force, `min_count` into --min-count, and so on."""

    def reword(found: re.Match[str]) -> str:
        name, value = found.groups()
        if name not in flags:
            return found[0]
        return flags[name] if value in (None, "True") else f"{flags[name]} " + value.strip("'")

    return _ARGUMENT.sub(reword, message)
