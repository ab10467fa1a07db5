"""From text to keys: tokenisers and normalising."""
