"""Finding records by their vectors, and deciding how much that counts."""
