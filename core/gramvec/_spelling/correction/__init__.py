"""Did-you-mean: the likeliest reading of a whole query, given words with counts."""
