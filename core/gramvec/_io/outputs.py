"""Output files, which appear whole or not at all and never replace an input."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gramvec._base.errors import InputError
from gramvec._io.sources import find_files, is_own_folder
from gramvec._io.textfiles import STANDARD_INPUT, FilePath
from gramvec._store.atomic import staged_files


@contextlib.contextmanager
def staged_outputs(
    paths: Sequence[Path], inputs: list[FilePath], force: bool
) -> Iterator[list[Path]]:
    """Yield a file to write for each path, alone in a scratch folder. See `staged_files`.

    A path is replaced only with `force`, and never if it is one of `inputs`.
    """

    def check(inputs: list[FilePath]) -> None:
        for path in paths:
            _check_output(path, inputs, force)

    check(inputs)
    with staged_files(paths, lambda: check([])) as staged:
        yield staged


def _check_output(path: Path, inputs: list[FilePath], force: bool) -> None:
    folder = next(filter(Path.exists, path.resolve().parents), path)
    if folder.is_dir() and is_own_folder({entry.name for entry in folder.iterdir()}):
        raise InputError(
            f"{path} would lie inside a model, a collection or a checkpoint; write it elsewhere"
        )
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError(f"{path} is a folder, a device or a pipe; name a file to write")
    if not path.exists():
        return
    for file in find_files(inputs):
        name = os.fspath(file.path)
        with contextlib.suppress(OSError):
            if path.samefile("/dev/stdin" if name == STANDARD_INPUT else name):
                raise InputError(f"{path} is also the input; write to another file")
    if not force:
        raise InputError(f"the file {path} exists; pass `force=True` to replace it")
