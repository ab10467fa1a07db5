"""Probes and metrics. None is a heavy request, so a full queue does not hold them up."""

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from gramvec_app.api.runtime import metrics
from gramvec_app.api.schemas import replies
from gramvec_app.api.transport.context import Context
from gramvec_app.api.transport.routing import make_router

router = make_router("Operations")


@router.get("/healthz")
async def check_liveness() -> replies.Health:
    """The worker's event loop is running."""
    return {"status": "ok"}


@router.get("/readyz")
async def check_readiness(context: Context) -> replies.Health:
    """Every model and collection can answer."""
    context.folders.check_ready()
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics() -> Response:
    """Prometheus metrics, summed over the workers."""
    text = await run_in_threadpool(metrics.exposition)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
