"""The routes, one module a resource. To add a resource, list its `APIRouter` here.

The key, limits, admission, errors, metrics and the log then apply to it: see `transport`.
"""

from gramvec_app.api.routes import (
    collections,
    contexts,
    corrections,
    docs,
    embeddings,
    models,
    neighbors,
    operations,
    pages,
    search,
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
    search.router,
    corrections.router,
    models.router,
    collections.router,
    operations.router,
    pages.router,
    docs.router,
]
