"""The routes, one module a resource. To add a resource, list its `APIRouter` here.

The key, limits, admission, errors, metrics and the log then apply to it: see `transport`.
"""

from gramvec_app.api.routes import (
    contexts,
    docs,
    embeddings,
    models,
    neighbors,
    operations,
    pages,
    similarity,
    tokens,
    vectors,
)

ROUTERS = [
    vectors.router,
    neighbors.router,
    similarity.router,
    contexts.router,
    tokens.router,
    embeddings.router,
    models.router,
    operations.router,
    pages.router,
    docs.router,
]
