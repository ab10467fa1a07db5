"""Finding records by the character n-grams that they share with a query."""
