"""Checking how the user wants text read. This loads without NumPy, for the sake of `--help`."""

from gramvec._io.choices import check_encoding, field_names
