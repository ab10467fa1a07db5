"""What the name of a file to export says about its format."""

from pathlib import Path
from typing import Literal

from gramvec._base.errors import InputError

ExportFormat = Literal["fasttext", "vec", "word2vec", "tsv"]

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_FORMATS: dict[str, ExportFormat] = {
    ".vec": "vec",
    ".txt": "vec",
    ".w2v": "word2vec",
    ".word2vec": "word2vec",
    ".tsv": "tsv",
}
# Other endings are free, since models go by names such as wiki.en, news.v2 and cc.en.300.
_OTHER_FORMATS = {
    *(".ftz", ".glove", ".floret", ".kv", ".wordvectors", ".magnitude", ".fifu"),
    *(".csv", ".tab", ".json", ".jsonl", ".ndjson", ".xml", ".yaml", ".yml", ".html", ".md"),
    *(".xls", ".xlsx", ".ods", ".parquet", ".arrow", ".feather", ".avro", ".orc"),
    *(".npy", ".npz", ".h5", ".hdf5", ".mat", ".pkl", ".pickle", ".joblib", ".rds", ".msgpack"),
    *(".pt", ".pth", ".safetensors", ".onnx", ".gguf", ".pb", ".tflite", ".keras", ".ckpt"),
    *(".faiss", ".ann", ".fvecs", ".db", ".sqlite", ".sqlite3", ".duckdb", ".sql"),
    *(".zip", ".tar", ".tgz", ".7z", ".rar", ".gzip", ".zstd", ".lz4", ".lzma", ".br"),
}


def format_named_by(path: Path) -> ExportFormat:
    """Return the format that a name's ending stands for, or refuse one that we do not write."""
    ending = _unpacked(path).suffix.lower()
    if ending in _OTHER_FORMATS:
        raise InputError(
            f"gramvec writes no {ending} files; end the name {path.name} in .bin (fastText), .vec "
            "(text), .w2v (binary word2vec) or .tsv (Embedding Projector), or pass `format` to "
            "write one of those under this name"
        )
    return _FORMATS.get(ending, "fasttext")


def compression_named_by(path: Path) -> str | None:
    ending = path.suffix.lower()
    return ending[1:] if ending in _COMPRESSIONS else None


def metadata_beside(path: Path) -> Path:
    """Name the Projector's second file: v.metadata.tsv for v.tsv, and so for v.tsv.gz."""
    plain = _unpacked(path)
    stem = plain.stem if plain.suffix.lower() == ".tsv" else plain.name
    return path.with_name(f"{stem}.metadata.tsv{path.name.removeprefix(plain.name)}")


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if compression_named_by(path) else path
