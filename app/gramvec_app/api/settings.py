"""The server's settings. Each is declared here alone: its flag, its environment variable, its
help and its row in the docs follow from its field.

`--help` imports this, so it needs the standard library only.
"""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import gramvec

_Value = TypeVar("_Value")


def _setting(default: _Value, help: str, secret: bool = False, **option: Any) -> _Value:
    """Declare a setting. `option` holds further arguments of `typer.Option`."""
    return field(default=default, repr=not secret, metadata={"help": help, **option})


def _count(default: int, help: str, least: int = 1) -> int:
    return _setting(default, help, min=least, metavar="N")


@dataclass(frozen=True)
class Limits:
    max_header_bytes: int = _count(64 << 10, "The size of a request's headers.")
    max_body_bytes: int = _count(32 << 20, "The size of a request's body.")
    max_json_depth: int = _count(16, "How deeply JSON may be nested.")
    max_json_values: int = _count(2_000_000, "Numbers, strings and other values in a body.")
    max_batch: int = _count(4096, "Words, texts, queries or records in a list.")
    max_word_length: int = _count(1000, "Characters in a word.")
    max_text_length: int = _count(1_000_000, "Characters in a text.")
    max_query_length: int = _count(10_000, "Characters in a query to search for or to correct.")
    max_k: int = _count(1000, "Results for one query, and its `offset`.")
    max_results: int = _count(1_000_000, "Queries times k in a request.")
    max_filter_words: int = _count(100_000, "Words in `among` or `exclude`, or values in `filter`.")
    max_record_bytes: int = _count(1 << 20, "The size of a record that is written, as JSON.")
    max_reply_bytes: int = _count(128 << 20, "The size of a reply.")
    max_seconds: int = _count(
        60, "Time for each of: headers, a body, the work, reading the reply, shutting down."
    )
    max_queue: int = _count(32, "Heavy requests in a worker, beyond one for each thread.", least=0)
    max_queue_bytes: int = _count(256 << 20, "The size of their bodies and unread replies.")
    max_concurrent: int = _count(1024, "Requests that may wait for a worker's event loop.")

    def describe(self, name: str) -> str:
        """Name a limit's value and flag, for the end of an error message."""
        return f"the limit is {getattr(self, name):,} (the server's {flag_of(name)})"


@dataclass(frozen=True)
class Settings:
    folders: Mapping[str, Path]  # models and collections, by name
    host: str = _setting("127.0.0.1", "0.0.0.0 lets other machines connect.", metavar="ADDRESS")
    port: int = _setting(8000, "0 takes a free port, which the log names.", metavar="N")
    workers: int = _count(1, "Processes. They share one copy of each model and collection.")
    api_key: str | None = _setting(None, "Require this bearer token.", secret=True, metavar="KEY")
    writable: bool = _setting(False, "Let clients add and delete records. Needs an API key.")
    cors_origins: str | None = _setting(
        None, "Origins whose pages may call, with commas, or `*`.", metavar="ORIGINS"
    )
    reload_seconds: float = _setting(
        1.0,
        "How often to look for changed folders; 0: never.",
        min=0,
        max=86400,
        metavar="SECONDS",
    )
    access_log: bool = _setting(True, "Log each request.")
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if self.writable and not self.api_key:
            raise gramvec.InputError(
                "--writable needs an API key, or anyone who can reach the server could delete its "
                "records; set GRAMVEC_API_KEY, for example from `openssl rand -hex 32`"
            )

    @property
    def threads(self) -> int:
        """Each worker's threads for heavy requests: at least two, so that one blocks no other."""
        return max(2, math.ceil(gramvec.available_cpus() / self.workers))


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def split_at_commas(text: str | None) -> list[str]:
    return [part for part in map(str.strip, (text or "").split(",")) if part]


def name_folders(specifications: Iterable[str]) -> dict[str, Path]:
    """Read `PATH` or `NAME=PATH`. Links stay unresolved, because they may be repointed."""
    folders: dict[str, Path] = {}
    for specification in specifications:
        name, _, path = specification.partition("=")
        if not path or Path(specification).exists():
            name, path = "", specification
        folder = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
        name = name or folder.name
        if not name.isprintable():
            raise gramvec.InputError(
                f"{name!r} cannot be a name; give its folder another with NAME=PATH"
            )
        if name in folders:
            raise gramvec.InputError(
                f"two folders are named {name!r}; tell them apart with NAME=PATH"
            )
        folders[name] = folder
    if not folders:
        raise gramvec.InputError(
            "nothing to serve; name a model or a collection, or set GRAMVEC_MODELS"
        )
    return folders


def clean_key(key: str | None) -> str | None:
    """Strip a key: one from a file often ends in a line break, which no header can carry."""
    if not key:
        return None
    key = key.strip()
    if not (key and key.isprintable()):
        raise gramvec.InputError(
            "the API key is blank or holds control characters; try `openssl rand -hex 32`"
        )
    return key
