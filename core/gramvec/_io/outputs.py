"""Output files, which appear whole or not at all and never replace an input."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gramvec._base.errors import InputError
from gramvec._io.own_files import is_own_folder
from gramvec._io.sources import find_files
from gramvec._io.textfiles import STANDARD_INPUT, FilePath
from gramvec._store.atomic import explain_write_errors, flush, scratch_beside


@contextlib.contextmanager
def staged_outputs(
    paths: Sequence[Path], inputs: list[FilePath], force: bool
) -> Iterator[list[Path]]:
    """Yield a file to write for each path. They take those names together, or none does.

    A path is replaced only with `force`, and never if it is one of `inputs`.
    """
    for path in paths:
        _check_output(path, inputs, force)
    targets = [path.resolve() for path in paths]
    with contextlib.ExitStack() as stack:
        staged = [stack.enter_context(scratch_beside(p.resolve())) / p.name for p in paths]
        stack.enter_context(explain_write_errors(paths[0]))
        yield staged
        for file in staged:
            flush(file)
        for path in paths:  # Again, after the slow part, so that the answer still holds.
            _check_output(path, [], force)
        with contextlib.ExitStack() as undo:
            # The old files of a set go first, so that not even a kill leaves one beside a new one.
            for file, target in zip(staged, targets, strict=True):
                if len(targets) > 1 and target.exists():
                    undo.callback(target.rename(f"{file}.old").replace, target)
            for file, target in zip(staged, targets, strict=True):
                undo.callback(file.replace(target).unlink)
            undo.pop_all()
        for target in targets:
            flush(target.parent)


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
