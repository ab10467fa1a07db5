"""A collection as a stored folder, with the model's files among its own."""

import mmap
import os
from collections.abc import Collection

from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.manifest import COLLECTION, MODEL_PREFIX, CollectionManifest
from gramvec._collection.records.filters import FilterIndex
from gramvec._collection.records.stored import StoredRecords
from gramvec._model.folder import ModelFolder
from gramvec._model.manifest import Manifest
from gramvec._store.folder import Folder


class CollectionFolder(Folder[CollectionManifest]):
    """An open collection, with its records, their indexes and its model."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path, COLLECTION)
        manifest, arrays = self.manifest, self.arrays
        self.records = StoredRecords(arrays, manifest.size, manifest.fields, self.damaged)
        self.filters = FilterIndex(arrays, manifest.size, manifest.columns)
        self.spelling = LexicalIndex(arrays, manifest.size, manifest.ngrams)
        self.model_folder = _HeldModelFolder(self, manifest.model) if manifest.model else None


class _HeldModelFolder(ModelFolder):
    """A model read from its collection's maps, so that both are always of the same build."""

    def __init__(self, holder: CollectionFolder, manifest: Manifest) -> None:
        maps = {name: holder.arrays.maps[MODEL_PREFIX + name] for name in manifest.files}
        self._held = manifest, maps
        super().__init__(holder.path)

    def _map_one_version(self, skip: Collection[str]) -> tuple[Manifest, dict[str, mmap.mmap]]:
        return self._held
