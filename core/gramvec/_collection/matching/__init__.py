"""Matching a table against a collection, and finding the duplicates among records."""
