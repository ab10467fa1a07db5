"""What a server is told at start. `--help` imports this, so it needs the standard library only."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gramvec import InputError, available_cpus


@dataclass(frozen=True)
class Limits:
    max_body_bytes: int = 32 << 20
    max_json_depth: int = 16
    max_batch: int = 4096
    max_word_length: int = 1000
    max_text_length: int = 1_000_000
    max_k: int = 1000
    max_results: int = 1_000_000
    max_filter_words: int = 100_000
    max_seconds: int = 60
    max_queue: int = 32
    max_concurrent: int = 1024


@dataclass(frozen=True)
class Settings:
    models: Mapping[str, Path]
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    api_key: str | None = field(default=None, repr=False)
    cors_origins: tuple[str, ...] = ()
    reload_seconds: float = 1.0
    access_log: bool = True
    limits: Limits = Limits()

    @property
    def threads(self) -> int:
        """For heavy requests, in each worker. At least two, so that one cannot block the rest."""
        return max(2, math.ceil(available_cpus() / self.workers))


def name_models(specifications: Iterable[str]) -> dict[str, Path]:
    """Read `PATH` or `NAME=PATH`. Links stay unresolved, because they may be repointed."""
    models: dict[str, Path] = {}
    for specification in specifications:
        name, _, path = specification.partition("=")
        if not path or Path(specification).exists():
            name, path = "", specification
        folder = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
        name = name or folder.name
        if not name.isprintable():
            raise InputError(f"{name!r} cannot be a model's name; give it another with NAME=PATH")
        if name in models:
            raise InputError(f"two models are named {name!r}; tell them apart with NAME=PATH")
        models[name] = folder
    if not models:
        raise InputError("no model to serve; name a model folder, or set GRAMVEC_MODELS")
    return models


def clean_key(key: str | None) -> str | None:
    """A key from a secret file often ends in a line break, which no header can carry."""
    if not key:
        return None
    key = key.strip()
    if not (key and key.isprintable()):
        raise InputError(
            "the API key is blank or holds control characters; try `openssl rand -hex 32`"
        )
    return key
