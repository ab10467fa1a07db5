"""Telling gramvec's own files from a user's, so that they are neither read as input nor damaged.

Names alone decide, as these can be listed in a remote store and survive damage.
"""

from collections.abc import Collection

TEACHER_CACHE = ".teacher.sqlite"
# A model, a collection of format 1, and a checkpoint.
_TELLING_NAMES = (
    {"manifest.json", "word_slots.npy"},
    {"manifest.json", "record_offsets.npy"},
    {"checkpoint.json", "weights.f32"},
)


def is_own_folder(names: Collection[str]) -> bool:
    """Tell from the names in a folder whether it is a model, a collection or a checkpoint."""
    has_segment = "manifest.json" in names and any(name.endswith(".npy.tar") for name in names)
    return has_segment or any(own.issubset(names) for own in _TELLING_NAMES)
