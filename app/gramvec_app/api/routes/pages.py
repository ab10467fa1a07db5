"""The explorer's page and its files."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

_WEB = Path(__file__).parents[2] / "web"
_EXPLORER_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


class _ExplorerFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_EXPLORER_HEADERS)
        return response


_files = _ExplorerFiles(directory=_WEB)
router = APIRouter(include_in_schema=False)
router.mount("/static", _files)


@router.get("/")
async def get_explorer(request: Request) -> Response:
    return await _files.get_response("index.html", request.scope)
