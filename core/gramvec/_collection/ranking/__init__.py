"""Ranking candidates by how their words line up with those of the query."""
