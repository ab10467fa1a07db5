"""Vectors for every word and text, and similarity search.

`__init__.pyi` lists the public names. Each is imported on first use, so `--help` needs no Numba.
"""

import lazy_loader

from gramvec import _old_pickles

__version__ = "0.4.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_old_pickles.register(__name__)
