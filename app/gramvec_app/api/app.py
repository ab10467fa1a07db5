"""One worker's ASGI application: CORS if it is asked for, then the middleware, then FastAPI."""

import contextlib
from collections.abc import AsyncIterator

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from gramvec_app.api import routes
from gramvec_app.api.runtime.folders import Folders
from gramvec_app.api.runtime.logs import wait_for_log
from gramvec_app.api.settings import Settings, split_at_commas
from gramvec_app.api.transport.middleware import FINGERPRINT_HEADER, REQUEST_ID_HEADER, Middleware
from gramvec_app.api.transport.routing import add_routes


def create_app(settings: Settings) -> ASGIApp:
    """Build the application. This returns once every folder is verified and warm."""
    folders = Folders(settings.folders)

    @contextlib.asynccontextmanager
    async def lifespan(api: FastAPI) -> AsyncIterator[None]:
        with folders.watching(settings.reload_seconds):
            yield
        # uvicorn ends a worker by raising the signal again, which runs no exit handlers.
        wait_for_log()

    api = FastAPI(openapi_url=None, redirect_slashes=False, lifespan=lifespan)
    api.state.settings = settings
    add_routes(api, routes.ROUTERS)
    app = Middleware(api, folders, settings)
    if origins := split_at_commas(settings.cors_origins):
        return CORSMiddleware(
            app,
            allow_origins=[origin.rstrip("/") for origin in origins],
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=[FINGERPRINT_HEADER, REQUEST_ID_HEADER, "Retry-After"],
        )
    return app
