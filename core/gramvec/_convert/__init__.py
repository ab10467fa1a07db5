"""Making one model from another or from a file: import, export, compress, align and reindex."""
