"""Showing the arguments that a message names as the flags of the command line."""

import re
from collections.abc import Iterable
from typing import Any

# The library writes an argument in backticks, and a user's own text in quotes.
_QUOTED_OR_ARGUMENT = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")|`(\w+)(?:=([^`]*))?`""")


def with_flags(message: str, commands: Iterable[Any]) -> str:
    """Show `force=True` as --force, `min_count` as --min-count, and so on."""
    options = (each for command in commands for each in command.params)
    flags = {each.name.rstrip("_"): each.opts[0] for each in options if each.opts[0][0] == "-"}

    def spell(found: re.Match[str]) -> str:
        name, value = found.groups()
        if name not in flags:
            return found[0]
        return flags[name] if value in (None, "True") else f"{flags[name]} " + value.strip("'")

    return _QUOTED_OR_ARGUMENT.sub(spell, message)
