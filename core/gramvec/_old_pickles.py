"""Opening the pickles of earlier releases, which name modules that have since moved."""

import functools
import importlib
import importlib.util
import pkgutil
import sys
from types import ModuleType

# The modules that releases 0.2.0 and 0.3.0 name in pickles, where the class is no longer defined.
_OLD_MODULES = {
    "gramvec": """
        _alignment _answers _compression _errors _evaluation _model _progress _results _vocabulary
        _collections.collection _collections.matching.joining
        _evaluation.sentences _formats.embedding _formats.exporting _formats.importing
        _transform.alignment _transform.compression
    """,
    "gramvec_trainer": "_config _config.config _config.defaults _config.errors _errors",
}
# Where the names that are not public went. Public ones are found in their package.
_PRIVATE_NAMES = {
    "_thaw": "gramvec._tables.vocabulary:_thaw",
    "_load_held_model": "gramvec._collection.collection:_load_held_model",
}
# Release 0.3.0 marked the defaults of `TrainConfig` with these types.
_DEFAULT_TYPES = {"_DefaultInt": int, "_DefaultFloat": float, "_DefaultStr": str}


def register(package: str) -> None:
    """Make each old module of `package` importable, with the names that it had."""
    for path in _OLD_MODULES[package].split():
        name = package
        for part in path.split("."):
            name = f"{name}.{part}"
            if name not in sys.modules:
                sys.modules[name] = _current_or_empty(name)
        vars(sys.modules[name])["__getattr__"] = functools.partial(_find, package)


def _current_or_empty(name: str) -> ModuleType:
    is_current = name.count(".") == 1 and importlib.util.find_spec(name)
    return importlib.import_module(name) if is_current else ModuleType(name)


def _find(package: str, name: str) -> object:
    if name in _DEFAULT_TYPES:
        return type(name, (_DEFAULT_TYPES[name],), {"was_default": True})
    if name in _PRIVATE_NAMES:
        return pkgutil.resolve_name(_PRIVATE_NAMES[name])
    if name in sys.modules[package].__all__:
        return getattr(sys.modules[package], name)
    raise AttributeError(name)
