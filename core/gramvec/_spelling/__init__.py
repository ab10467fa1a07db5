"""Finding the word that was probably meant, for `repair`, `correct` and search."""
