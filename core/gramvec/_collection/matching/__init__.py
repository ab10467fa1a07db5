"""Joining a second table to a collection, and writing the result."""
