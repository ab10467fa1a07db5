"""The records themselves: their values, ids and filters, as written and as read."""
