"""The `words` tokeniser: Unicode's word boundaries as ICU finds them, on folded text."""
