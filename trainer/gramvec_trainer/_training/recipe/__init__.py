"""The balanced recipe: settings from the corpus, a rate for each row, and judging the result."""
