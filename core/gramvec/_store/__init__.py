"""Checksummed folders of arrays, written whole or not at all, and the model as one of them."""
