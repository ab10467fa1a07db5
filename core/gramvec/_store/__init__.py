"""Checksummed folders of arrays, written whole or not at all."""
