"""Reading the collections of release 0.3.0, which are one segment in separate files.

Their texts were folded and their vectors pooled by other rules, so the first write to one builds
it again from its records.
"""

from collections.abc import Mapping
from typing import Any

from gramvec._ann.index_info import INDEX_FILE
from gramvec._store.arrays import Mapped

_ARRAYS = (
    *("record_text", "record_offsets", "filter_keys", "filter_blocks"),
    *("spelling_text", "spelling_offsets", "spelling_norms", "spelling_scales"),
    *("ngram_keys", "ngram_slots", "ngram_frequencies"),
    *("segment_starts", "segment_lists", "list_starts", "postings"),
    *("word_text", "word_offsets", "word_slots", "word_counts"),
    *("spelling_groups", "spelling_starts", "spelling_words", "spelling_summaries"),
    *("vectors", "vector_scales", "vector_norms", "vector_centre", "word_weights"),
)
FILES = {INDEX_FILE, *(f"{name}.npy" for name in _ARRAYS)}


def manifest_fields(old: dict[str, Any]) -> dict[str, Any]:
    """Add the fields of format 2. Those that are damaged are left for the caller to report."""
    try:
        segment = {name: old[name] for name in ("ngrams", "without_text", "largest_record")}
        segment |= {"number": 0, "rows": old["size"], "deleted": 0}
        if old["meaning"]:
            segment["index"] = old["meaning"]["index"]
            segment["index_checksum"] = old["files"][INDEX_FILE]["xxh128"]
        weights = [1.0] * len(old["fields"])
        return {**old, "origin": old["fingerprint"], "weights": weights, "segments": [segment]}
    except (LookupError, TypeError):
        return old


def fingerprinted(manifest: dict[str, Any]) -> list[Any]:
    """What the fingerprint was a hash of. The manifest's `model` is the model's fingerprint."""
    files, meaning = manifest["files"], manifest["meaning"]
    return [
        [manifest.get(field) for field in ("size", "fields", "columns", "id", "ngrams")],
        manifest["model"],
        meaning and [meaning["weight"], meaning["chosen_weight"]],
        sorted((name, file["xxh128"]) for name, file in files.items() if name.endswith(".npy")),
    ]


def segment_files(maps: Mapping[str, Mapped]) -> dict[str, Mapped]:
    """The one segment's files under their present names."""
    return {name.replace("segment_", "block_"): maps[name] for name in FILES & maps.keys()}
