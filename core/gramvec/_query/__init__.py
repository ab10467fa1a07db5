"""From users' words and texts to vectors and likely contexts."""
