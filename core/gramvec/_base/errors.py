"""Errors that a user can act on. Each message is one line with the cause and the remedy."""

import errno

_FAILING_DISK = {errno.EIO, errno.ESTALE}


class GramvecError(Exception):
    """The base of every error that gramvec raises on purpose."""


class InputError(GramvecError, ValueError):
    """A corpus, file, setting or output path cannot be used."""


class ResourceError(InputError):
    """The disk was full or failed, or the cluster was lost. The same call may succeed later."""


class ModelError(GramvecError):
    """A model folder is missing, damaged or from a newer format."""


class QueryError(GramvecError, ValueError):
    """A query cannot be answered. `param` names the argument at fault."""

    def __init__(self, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.param = param


def kind_of(error: Exception) -> type[InputError]:
    """Choose the class that reports a failed read or write: is it worth trying again?"""
    is_passing = isinstance(error, TimeoutError) or getattr(error, "errno", None) in _FAILING_DISK
    return ResourceError if is_passing else InputError
