"""The file that a source's rows are answered in, which appears whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from gramvec._base.errors import InputError
from gramvec._io.sources import find_files, is_own_folder
from gramvec._io.textfiles import STANDARD_INPUT, FilePath
from gramvec._store.atomic import explain_write_errors, flush, scratch_beside


@contextlib.contextmanager
def staged_output(path: Path, inputs: list[FilePath], force: bool) -> Iterator[Path]:
    """Yield a file to write, alone in a scratch folder. It becomes `path` unless there is an error.

    `path` is replaced only with `force`, and never if it is one of `inputs`.
    """
    _check_output(path, inputs, force)
    target = path.resolve()
    with scratch_beside(target) as scratch, explain_write_errors(path):
        staged = scratch / path.name
        yield staged
        flush(staged)
        _check_output(path, [], force)
        staged.replace(target)
        flush(target.parent)


def _check_output(path: Path, inputs: list[FilePath], force: bool) -> None:
    folder = path.resolve().parent
    if folder.is_dir() and is_own_folder({entry.name for entry in folder.iterdir()}):
        raise InputError(
            f"{path} would lie inside a model, a collection or a checkpoint; write it elsewhere"
        )
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is a folder, a device or a pipe; name a file to write")
    for file in find_files(inputs):
        name = os.fspath(file.path)
        with contextlib.suppress(OSError):
            if path.samefile("/dev/stdin" if name == STANDARD_INPUT else name):
                raise InputError(f"{path} is also the input; write to another file")
    if not force:
        raise InputError(f"the file {path} exists; pass `force=True` to replace it")
