"""The routes. To add some, list their router from `make_router` here.

The key, limits, admission, errors, metrics and the log then apply to them: see `transport`.
"""

from gramvec_app.api.routes import (
    catalog,
    corrections,
    labels,
    neighbors,
    operations,
    pages,
    records,
    relations,
    search,
    texts,
    vectors,
)

# The first route whose path matches is taken, so `similar` precedes a record, and that its card.
_MODULES = (vectors, neighbors, relations, texts, labels, search, corrections, records, catalog)
ROUTERS = [module.router for module in (*_MODULES, operations, pages)]
