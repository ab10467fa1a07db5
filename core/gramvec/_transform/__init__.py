"""Making one model from another: compressing, aligning and reindexing."""
