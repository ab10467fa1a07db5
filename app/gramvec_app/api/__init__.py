"""The HTTP service. `server.serve` runs it, and `app.create_app` shows how it fits together."""
