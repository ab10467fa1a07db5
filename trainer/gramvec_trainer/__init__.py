"""Making gramvec models. `__init__.pyi` lists the public names, which are imported on first use."""

import lazy_loader

from gramvec import _old_pickles

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_old_pickles.register(__name__)
