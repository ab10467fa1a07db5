"""What every request passes on its way to a route: the key, limits, admission and records."""
