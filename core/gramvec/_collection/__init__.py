"""A user's own records: building, storing and searching a collection of them."""
