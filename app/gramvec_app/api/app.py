"""One worker's ASGI application: CORS if it is asked for, then the gateway, then FastAPI."""

import contextlib
from collections.abc import AsyncIterator

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from gramvec_app.api.gateway import FINGERPRINT_HEADER, REQUEST_ID_HEADER, Gateway
from gramvec_app.api.logs import wait_for_log
from gramvec_app.api.models import Models
from gramvec_app.api.settings import Settings
from gramvec_app.api.site import create_site


def create_app(settings: Settings) -> ASGIApp:
    """Returns once every model is verified and warm."""
    models = Models(settings.models)

    @contextlib.asynccontextmanager
    async def lifespan(site: FastAPI) -> AsyncIterator[None]:
        with models.watching(settings.reload_seconds):
            yield
        # uvicorn ends a worker by raising the signal again, which runs no exit handlers.
        wait_for_log()

    gateway = Gateway(create_site(models, settings, lifespan), models, settings)
    if not settings.cors_origins:
        return gateway
    return CORSMiddleware(
        gateway,
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=[FINGERPRINT_HEADER, REQUEST_ID_HEADER, "Retry-After"],
    )
