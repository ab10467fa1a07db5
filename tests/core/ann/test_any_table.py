"""The index and the stored folder, used for rows that are not a model's words."""

import numpy as np
import pytest

from gramvec import ModelError, unit
from gramvec._ann.building import build_index
from gramvec._ann.index_info import INDEX_FILE, IndexInfo
from gramvec._ann.ranking import VectorTable
from gramvec._ann.searcher import Searcher
from gramvec._base.arrays import frozen
from gramvec._base.progress import silent
from gramvec._store.atomic import scratch_beside
from gramvec._store.draft import FolderDraft
from gramvec._store.folder import Folder, FolderManifest, Kind
from gramvec._tables.storing import read_rows, write_rows


class AlbumManifest(FolderManifest):
    format: str = "album"
    index: IndexInfo


ALBUM = Kind("album", AlbumManifest, 1, "a camera", "")


def table_in(arrays):
    rows = read_rows(arrays, "photos", None, 64)
    return VectorTable(rows, frozen(np.linalg.norm(rows.floats, axis=1)))


def test_any_rows_are_stored_indexed_and_searched(tmp_path):
    chance, path = np.random.default_rng(0), tmp_path / "album"
    centres = chance.standard_normal((100, 64), np.float32)
    rows = centres[np.arange(9000) % 100] + chance.standard_normal((9000, 64), np.float32)
    with scratch_beside(path) as scratch:
        draft = FolderDraft(scratch, path, ALBUM, force=False)
        write_rows(draft, "photos", 64, [rows])
        index = build_index(table_in(draft.arrays()), draft.folder / INDEX_FILE, 1, silent)
        draft.commit(
            AlbumManifest(**draft.listing(), format_version=1, fingerprint="", index=index)
        )

    folder = Folder(path, ALBUM)
    assert folder.manifest.index.type.startswith("IVF")
    searcher = Searcher(table_in(folder.arrays), folder, folder.manifest.index)
    assert [searcher.approximate(query, 3, [])[0][0] for query in unit(rows[:50])] == [*range(50)]
    (path / "photos.npy").unlink()
    with pytest.raises(ModelError, match=r"the album .* is damaged: photos\.npy is missing"):
        Folder(path, ALBUM)
