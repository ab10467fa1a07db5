"""Opening a collection's folder, with the model's files among its own."""

import mmap
import os
from collections.abc import Collection

from gramvec._collection import format_1
from gramvec._collection.manifest import COLLECTION, MODEL_PREFIX, CollectionManifest, SegmentInfo
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._model.folder import ModelFolder
from gramvec._model.manifest import Manifest
from gramvec._store.arrays import Arrays
from gramvec._store.bundles import read_bundle
from gramvec._store.folder import FileInfo, Folder


class CollectionFolder(Folder[CollectionManifest]):
    """One version of a collection. It shares all that is unchanged with an `earlier` one."""

    def __init__(
        self, path: str | os.PathLike[str], earlier: "CollectionFolder | None" = None
    ) -> None:
        self._earlier = earlier
        super().__init__(path, COLLECTION)
        self._earlier = None
        manifest, model, known = self.manifest, None, {}
        if earlier is not None:
            same = {name for name in self.maps if self.maps[name] is earlier.maps.get(name)}
            self._verified = earlier._verified & same
            if manifest.origin == earlier.manifest.origin:
                model = earlier.snapshot.model_folder
                known = {each.info.file: each for each in earlier.snapshot.segments}
                known = {name: segment for name, segment in known.items() if name in same}
        if model is None and manifest.model is not None:
            model = _HeldModelFolder(self, manifest.model)
        segments, start = [], 0
        for info in manifest.segments:
            segment = known.get(info.file)
            is_open = segment is not None and segment.start == start
            segments.append(segment if segment and is_open else self._open(info, start))
            start += info.rows
        self.snapshot: Snapshot = Snapshot(manifest, segments, model)

    def latest(self) -> "CollectionFolder":
        return self if self.is_latest() else CollectionFolder(self.location, self)

    def _open(self, info: SegmentInfo, start: int) -> Segment:
        if self.manifest.format_version == 1:
            arrays = Arrays(format_1.segment_files(self.maps), self.damaged)
        else:
            arrays = read_bundle(info.file, self.maps[info.file], self.damaged)
        return Segment(arrays, info, start, self.manifest.fields)

    def _map(self, name: str, listed: FileInfo) -> mmap.mmap:
        if self._earlier is not None and self._earlier.manifest.files.get(name) == listed:
            return self._earlier.maps[name]
        return super()._map(name, listed)


class _HeldModelFolder(ModelFolder):
    """A model read from its collection's maps, so that both are always of the same build."""

    def __init__(self, holder: CollectionFolder, manifest: Manifest) -> None:
        names = [name for name in holder.maps if name.startswith(MODEL_PREFIX)]
        maps = {name.removeprefix(MODEL_PREFIX): holder.maps[name] for name in names}
        self._held = manifest, maps
        super().__init__(holder.path)

    def _map_one_version(self, skip: Collection[str]) -> tuple[Manifest, dict[str, mmap.mmap]]:
        return self._held
