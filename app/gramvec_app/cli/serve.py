"""`gramvec serve`. Every option is also an environment variable."""

import os
from typing import Annotated, Any

import typer

from gramvec_app.api.settings import Limits, Settings, clean_key, name_models


def _setting(name: str, about: str, **options: Any) -> Any:
    return typer.Option(envvar=f"GRAMVEC_{name}", help=about, **options)


def _limit(name: str, about: str, least: int = 1) -> Any:
    return _setting(name, about, min=least, metavar="N")


def _port(text: str) -> int:
    if str(text).startswith("tcp://"):
        raise typer.BadParameter(
            f"{text} is an address, which Kubernetes puts in GRAMVEC_PORT for a Service named "
            "gramvec; set GRAMVEC_PORT to a number, or `enableServiceLinks: false` on the pod"
        )
    if not 0 <= int(text) < 2**16:
        raise typer.BadParameter("a port is a number from 0 to 65535")
    return int(text)


def _split_at_commas(text: str) -> list[str]:
    return [part for part in map(str.strip, text.split(",")) if part]


def serve(
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL",
            help="Model folders, each as PATH or NAME=PATH. Or GRAMVEC_MODELS, with commas.",
        ),
    ] = None,
    host: Annotated[
        str, _setting("HOST", "0.0.0.0 lets other machines connect.", metavar="ADDRESS")
    ] = Settings.host,
    port: Annotated[
        int, _setting("PORT", "0 takes a free port.", parser=_port, metavar="N")
    ] = Settings.port,
    workers: Annotated[
        int, _limit("WORKERS", "Processes. They share one copy of each model.")
    ] = Settings.workers,
    api_key: Annotated[
        str | None, _setting("API_KEY", "Require this bearer token.", metavar="KEY")
    ] = None,
    cors_origins: Annotated[
        str | None,
        _setting("CORS_ORIGINS", "Sites whose pages may call, with commas.", metavar="ORIGINS"),
    ] = None,
    reload_seconds: Annotated[
        float,
        _setting(
            "RELOAD_SECONDS",
            "How often to look for replaced models; 0: never.",
            min=0,
            max=86400,
            metavar="SECONDS",
        ),
    ] = Settings.reload_seconds,
    access_log: Annotated[bool, _setting("ACCESS_LOG", "Log each request.")] = Settings.access_log,
    max_body_bytes: Annotated[
        int, _limit("MAX_BODY_BYTES", "The size of a request's body.")
    ] = Limits.max_body_bytes,
    max_json_depth: Annotated[
        int, _limit("MAX_JSON_DEPTH", "How deeply JSON may be nested.")
    ] = Limits.max_json_depth,
    max_batch: Annotated[
        int, _limit("MAX_BATCH", "Words, texts or queries in a request.")
    ] = Limits.max_batch,
    max_word_length: Annotated[
        int, _limit("MAX_WORD_LENGTH", "Characters in a word.")
    ] = Limits.max_word_length,
    max_text_length: Annotated[
        int, _limit("MAX_TEXT_LENGTH", "Characters in a text.")
    ] = Limits.max_text_length,
    max_k: Annotated[int, _limit("MAX_K", "Results for one query.")] = Limits.max_k,
    max_results: Annotated[
        int, _limit("MAX_RESULTS", "Queries times k in a request.")
    ] = Limits.max_results,
    max_filter_words: Annotated[
        int, _limit("MAX_FILTER_WORDS", "Words in `among` or `exclude`.")
    ] = Limits.max_filter_words,
    max_seconds: Annotated[
        int, _limit("MAX_SECONDS", "Time for an upload, a batch of searches, or shutting down.")
    ] = Limits.max_seconds,
    max_queue: Annotated[
        int, _limit("MAX_QUEUE", "Heavy requests that may wait for a worker's threads.", least=0)
    ] = Limits.max_queue,
    max_concurrent: Annotated[
        int, _limit("MAX_CONCURRENT", "Requests that may wait for a worker's event loop.")
    ] = Limits.max_concurrent,
) -> None:
    """Serve models over HTTP, with an explorer page at /."""
    from gramvec_app.api import server

    limits = Limits(
        max_body_bytes=max_body_bytes,
        max_json_depth=max_json_depth,
        max_batch=max_batch,
        max_word_length=max_word_length,
        max_text_length=max_text_length,
        max_k=max_k,
        max_results=max_results,
        max_filter_words=max_filter_words,
        max_seconds=max_seconds,
        max_queue=max_queue,
        max_concurrent=max_concurrent,
    )
    settings = Settings(
        models=name_models(models or _split_at_commas(os.environ.get("GRAMVEC_MODELS", ""))),
        host=host,
        port=port,
        workers=workers,
        api_key=clean_key(api_key),
        cors_origins=tuple(origin.rstrip("/") for origin in _split_at_commas(cors_origins or "")),
        reload_seconds=reload_seconds,
        access_log=access_log,
        limits=limits,
    )
    server.serve(settings)
