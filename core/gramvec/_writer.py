"""Writing a model folder. Training, import, compression and alignment all end here."""

import contextlib
import io
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from gramvec import __version__
from gramvec._arrays import Array, Floats
from gramvec._errors import InputError
from gramvec._folder import NPY_HEADER_BYTES, Arrays, checksum, map_file
from gramvec._indexing import build_index
from gramvec._manifest import (
    INDEX_FILE,
    MANIFEST,
    Description,
    FileInfo,
    Manifest,
    TokenizerInfo,
    fingerprint,
)
from gramvec._ngram_index import NgramIndex
from gramvec._progress import Progress, silent
from gramvec._resources import available_cpus
from gramvec._rows import CodedBlock, Encoding, blocks
from gramvec._spellings import build_spelling_index
from gramvec._staging import explain_write_errors, move_into_place, scratch_beside
from gramvec._tokenizers import Tokenizer
from gramvec._vocabulary import Vocabulary

_OWN_FILES = ("word_", "vectors", "norms", "ngram_", "context_vectors", "spelling_")


def describe_tokenizer(tokenizer: Tokenizer) -> TokenizerInfo:
    return TokenizerInfo(
        name=tokenizer.name, normalizer=tokenizer.normalizer, versions=tokenizer.versions()
    )


def check_output(path: Path, force: bool) -> None:
    """Refuse to replace a model without `force`, and anything else at all."""
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path} is a file, and a model is a folder; choose another output")
    names = sorted(entry.name for entry in path.iterdir())
    if foreign := [name for name in names if not _belongs_to_model(name)]:
        raise InputError(
            f"{path} holds {foreign[0]!r}, which is no part of a model, so it will not be "
            "replaced; choose another output"
        )
    if names and MANIFEST not in names:
        raise InputError(f"{path} is not empty and is not a model; choose another output")
    if names and not force:
        raise InputError(f"the model {path} exists; pass --force to replace it")
    if os.path.ismount(path) or path.samefile(Path.cwd()):
        raise InputError(f"{path} is a mount point or the current folder; name a folder inside it")


def _belongs_to_model(name: str) -> bool:
    is_array = name.endswith(".npy") and name.startswith(_OWN_FILES)
    return is_array or name in (MANIFEST, INDEX_FILE, ".DS_Store")


@contextlib.contextmanager
def draft_model(path: str | os.PathLike[str], force: bool = False) -> Iterator["Draft"]:
    """Nothing appears at `path` unless `Draft.publish` succeeds."""
    check_output(Path(path), force)
    target = Path(path).resolve()
    with scratch_beside(target) as scratch:
        yield Draft(scratch / "model", target, force)


class Draft:
    """A model in the making.

    It needs a vocabulary, an n-gram index, and the tables `vectors` and `ngram_vectors`.
    The table `context_vectors` is optional.
    """

    def __init__(self, folder: Path, target: Path, force: bool) -> None:
        self.folder = folder
        self._target = target
        self._force = force
        self._encodings: dict[str, Encoding] = {}
        with explain_write_errors(target):
            folder.mkdir()

    def write_vocabulary(self, vocabulary: Vocabulary) -> None:
        for name, array in vocabulary.table._asdict().items():
            self.write_array(f"word_{name}", array)
        self.write_array("word_counts", vocabulary.counts)

    def write_ngram_index(self, index: NgramIndex) -> None:
        for name, array in index._asdict().items():
            self.write_array(f"ngram_{name}", array)

    def write_table(self, name: str, dim: int, rows: Iterable[Floats]) -> None:
        """Store float32 rows that arrive in blocks."""
        self._encodings[name] = "float32"
        self._write_blocks(name, np.empty((0, dim), np.float32), map(_finite, rows))

    def write_coded_table(
        self,
        name: str,
        encoding: Encoding,
        rows: Iterable[CodedBlock],
        codebook: Floats | None = None,
    ) -> None:
        """Store encoded rows that arrive in blocks. There is at least one, which may be empty."""
        self._encodings[name] = encoding
        scales: list[Floats] = []

        def without_scales() -> Iterator[Array]:
            for block, block_scales in rows:
                if block_scales is not None:
                    scales.append(_finite(block_scales))
                yield block

        values = without_scales()
        self._write_blocks(name, next(values), values)
        if scales:
            self.write_array(f"{name}_scales", np.concatenate(scales))
        if codebook is not None:
            self.write_array(f"{name}_codebook", codebook)

    def write_array(self, name: str, array: Array) -> None:
        self._write_blocks(name, array, [])

    def arrays(self) -> Arrays:
        """What has been written so far, mapped. Files still being written are left out."""
        maps = {path.name: map_file(path) for path in self.folder.glob("*.npy")}
        return Arrays(self._target, maps, self._encodings)

    def publish(
        self,
        description: Description,
        progress: Progress = silent,
        threads: int | None = None,
        compact_index: bool = False,
    ) -> None:
        """Add the norms, the two indexes and the manifest, and move the folder into place."""
        vectors = self.arrays().rows("vectors", None, description.settings.dim)
        norms = [np.linalg.norm(block, axis=1) for _, block in blocks(vectors)]
        self.write_array("norms", _finite(np.concatenate(norms)))

        arrays = self.arrays()
        vocabulary = arrays.vocabulary()
        for name, array in build_spelling_index(vocabulary.strings)._asdict().items():
            self.write_array(f"spelling_{name}", array)
        tables = arrays.tables(vocabulary, description.settings)
        threads = threads or available_cpus()
        with explain_write_errors(self._target):
            index = build_index(
                vocabulary, tables, self.folder / INDEX_FILE, threads, progress, compact_index
            )
            files = {
                path.name: FileInfo(bytes=path.stat().st_size, xxh128=checksum(map_file(path)))
                for path in sorted(self.folder.iterdir())
            }
            manifest = Manifest(
                **dict(description),
                gramvec_version=__version__,
                created=int(time.time()),
                words=len(vocabulary),
                ngram_rows=len(tables.ngram_vectors.codes),
                encodings=self._encodings,
                index=index,
                files=files,
                fingerprint=fingerprint(description, files),
            )
            (self.folder / MANIFEST).write_bytes(manifest.to_json())
            check_output(self._target, self._force)
            move_into_place(self.folder, self._target)

    def _write_blocks(self, name: str, first: Array, rest: Iterable[Array]) -> None:
        """Plain writes and no mapping, so that a full disk is an error and not a crash."""
        unfinished = self.folder / f"{name}.unfinished"
        count = len(first)
        with explain_write_errors(self._target):
            with unfinished.open("wb") as file:
                file.seek(NPY_HEADER_BYTES)
                file.write(np.ascontiguousarray(first).reshape(-1).data)
                for block in rest:
                    file.write(np.ascontiguousarray(block, first.dtype).reshape(-1).data)
                    count += len(block)
                file.seek(0)
                file.write(_npy_header(first.dtype, (count, *first.shape[1:])))
            unfinished.rename(self.folder / f"{name}.npy")


def _npy_header(dtype: np.dtype[np.generic], shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    fields = {"descr": dtype.str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    assert header.tell() == NPY_HEADER_BYTES
    return header.getvalue()


def _finite(block: Floats) -> Floats:
    if not np.isfinite(block).all():
        raise InputError("the vectors hold NaN or infinite values, so no model was written")
    return block
