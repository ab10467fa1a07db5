"""One worker's ASGI application: CORS if it is asked for, then the middleware, then FastAPI."""

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from gramvec_app.api import routes
from gramvec_app.api.runtime.folders import Folders
from gramvec_app.api.settings import Settings, split_at_commas
from gramvec_app.api.transport.middleware import FINGERPRINT_HEADER, REQUEST_ID_HEADER, Middleware


def create_app(settings: Settings, folders: Folders) -> ASGIApp:
    api = FastAPI(openapi_url=None, redirect_slashes=False)
    api.state.settings = settings
    # Not `include_router`, which in some versions hides the routes that the middleware must see.
    api.routes.extend(route for router in routes.ROUTERS for route in router.routes)
    app = Middleware(api, folders, settings)
    if origins := split_at_commas(settings.cors_origins):
        return CORSMiddleware(
            app,
            allow_origins=[origin.rstrip("/") for origin in origins],
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=[FINGERPRINT_HEADER, REQUEST_ID_HEADER, "Retry-After"],
        )
    return app
