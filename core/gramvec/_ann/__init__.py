"""The vector index: building, tuning, storing and searching it, for any table of rows."""
