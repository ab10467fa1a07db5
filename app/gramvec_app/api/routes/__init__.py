"""The routes. To add some, list their router from `make_router` here.

The key, limits, admission, errors, metrics and the log then apply to them: see `transport`.
"""

from gramvec_app.api.routes import (
    catalog,
    corrections,
    neighbors,
    operations,
    pages,
    relations,
    search,
    texts,
    vectors,
)

_MODULES = (vectors, neighbors, relations, texts, search, corrections, catalog, operations, pages)
ROUTERS = [module.router for module in _MODULES]
