"""Opening a model folder: every file is mapped, and none is read until it is needed."""

import io
import mmap
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from gramvec._arrays import Array
from gramvec._composing import Tables
from gramvec._errors import ModelError
from gramvec._manifest import MANIFEST, Manifest, Settings, damaged, parse_manifest
from gramvec._ngram_index import NgramIndex
from gramvec._resources import available_cpus
from gramvec._rows import PQ_CENTROIDS, Encoding, Rows, make_rows
from gramvec._spellings import SpellingIndex
from gramvec._subwords import Subwords
from gramvec._vocabulary import Vocabulary, WordTable

NPY_HEADER_BYTES = 128
_CHECKSUM_BLOCK = 1 << 24


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def checksum(mapped: mmap.mmap) -> str:
    digest = xxhash.xxh3_128()
    view = memoryview(mapped)
    for start in range(0, len(mapped), _CHECKSUM_BLOCK):
        block = view[start : start + _CHECKSUM_BLOCK]
        digest.update(block)
        # The pages stay in the file cache, but no longer count as this process's memory.
        mapped.madvise(mmap.MADV_DONTNEED, start, len(block))
    return digest.hexdigest()


class Arrays:
    """Mapped `.npy` files by name. Kernels trust shapes, so each is checked on the way out."""

    def __init__(
        self, path: Path, maps: Mapping[str, mmap.mmap], encodings: Mapping[str, Encoding]
    ) -> None:
        self.path = path
        self.maps = maps
        self._encodings = encodings

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.maps

    def get(self, name: str, dtype: type[np.generic], *shape: int | None) -> Array:
        """The array `name`. None in `shape` allows any length."""
        if name not in self:
            raise damaged(self.path, f"{name}.npy is missing")
        mapped = self.maps[f"{name}.npy"]
        header = io.BytesIO(mapped[:NPY_HEADER_BYTES])
        try:
            np.lib.format.read_magic(header)
            found, _, found_dtype = np.lib.format.read_array_header_1_0(header)
            array = np.frombuffer(mapped, dtype, offset=NPY_HEADER_BYTES).reshape(found)
            fits = all(size in (None, actual) for size, actual in zip(shape, found, strict=True))
        except Exception:  # NumPy's header parser raises many kinds of error on garbage.
            raise damaged(self.path, f"{name}.npy has a broken header") from None
        if not fits or found_dtype != dtype:
            raise damaged(self.path, f"{name}.npy has the wrong shape or type")
        return array

    def rows(self, name: str, count: int | None, dim: int) -> Rows:
        encoding = self._encodings.get(name, "float32")
        if encoding in ("float32", "float16"):
            return make_rows(encoding, dim, self.get(name, np.dtype(encoding).type, count, dim))
        scales = self.get(f"{name}_scales", np.float32, count)
        if encoding == "int8":
            return make_rows(encoding, dim, self.get(name, np.int8, len(scales), dim), scales)
        codes = self.get(name, np.uint8, len(scales), None)
        codebook = self.get(f"{name}_codebook", np.float32, codes.shape[1] * PQ_CENTROIDS, None)
        return make_rows(encoding, dim, codes, scales, codebook)

    def vocabulary(self) -> Vocabulary:
        counts = self.get("word_counts", np.int64, None)
        table = WordTable(
            self.get("word_text", np.uint8, None),
            self.get("word_offsets", np.int64, len(counts) + 1),
            self.get("word_slots", np.int32, 2 * len(counts) + 1),
        )
        return Vocabulary(table, counts)

    def spellings(self) -> SpellingIndex:
        groups = self.get("spelling_groups", np.int32, None)
        words = self.get("spelling_words", np.int32, None)
        return SpellingIndex(
            groups,
            self.get("spelling_starts", np.int64, len(groups) + 1),
            words,
            self.get("spelling_summaries", np.uint64, len(words)),
        )

    def tables(self, vocabulary: Vocabulary, settings: Settings) -> Tables:
        bitmap_words = settings.buckets // 64 + 1
        maxn = settings.maxn if settings.buckets else 0
        return Tables(
            vocabulary.table,
            self.rows("vectors", len(vocabulary), settings.dim),
            self.get("norms", np.float32, len(vocabulary)),
            Subwords(settings.minn, maxn, settings.buckets),
            NgramIndex(
                self.get("ngram_bitmap", np.uint64, bitmap_words),
                self.get("ngram_rows_before", np.int32, bitmap_words),
                self.get("ngram_seen", np.uint32, None),
            ),
            self.rows("ngram_vectors", None, settings.dim),
            settings.pruned,
        )


class Folder:
    """An open model. It stays whole and usable if the folder is replaced or deleted."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.manifest, maps = _map_one_version(self.path)
        self.arrays = Arrays(self.path, maps, self.manifest.encodings)
        self.vocabulary = self.arrays.vocabulary()
        self.tables = self.arrays.tables(self.vocabulary, self.manifest.settings)
        self._verified: set[str] = set()

    def verify(self, *names: str) -> None:
        """Compare the named files (default: all) with their checksums, each at most once."""
        unchecked = sorted(set(names or self.manifest.files) - self._verified)
        with ThreadPoolExecutor(available_cpus(), "verify") as threads:
            digests = threads.map(checksum, [self.arrays.maps[name] for name in unchecked])
            for name, digest in zip(unchecked, digests, strict=True):
                if digest != self.manifest.files[name].xxh128:
                    raise damaged(self.path, f"{name} does not match its checksum")
                self._verified.add(name)

    def info(self) -> dict[str, Any]:
        return self.manifest.model_dump(mode="json")


def _map_one_version(path: Path) -> tuple[Manifest, dict[str, mmap.mmap]]:
    """Map the files, and start over if the folder was replaced meanwhile."""
    while True:
        text = _read_manifest(path)
        manifest = parse_manifest(path, text)
        try:
            maps = {name: _map_listed(path, name, manifest) for name in manifest.files}
        except ModelError:
            if _read_manifest(path) == text:
                raise
            continue
        if _read_manifest(path) == text:
            return manifest, maps


def _map_listed(path: Path, name: str, manifest: Manifest) -> mmap.mmap:
    try:
        mapped = map_file(path / Path(name).name)
    except FileNotFoundError:
        raise damaged(path, f"{name} is missing") from None
    except ValueError:
        raise damaged(path, f"{name} is empty") from None
    except OSError as error:
        raise ModelError(f"cannot read {path / name}: {error.strerror}") from None
    if len(mapped) != (expected := manifest.files[name].bytes):
        raise damaged(path, f"{name} has {len(mapped):,} bytes instead of {expected:,}")
    return mapped


def _read_manifest(path: Path) -> bytes:
    try:
        return (path / MANIFEST).read_bytes()
    except NotADirectoryError:
        raise ModelError(
            f"{path} is a file, but a gramvec model is a folder; if it is a fastText .bin, .ftz or "
            f".vec, word2vec or GloVe file, convert it with `gramvec import {path} -o MODEL`"
        ) from None
    except FileNotFoundError:
        problem = f"has no {MANIFEST}, so it is not a model" if path.is_dir() else "does not exist"
        raise ModelError(
            f"{path} {problem}; name a folder made by `gramvec train` or `gramvec import`"
        ) from None
    except OSError as error:
        raise ModelError(f"cannot read {path / MANIFEST}: {error.strerror}") from None
