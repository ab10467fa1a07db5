"""A model's words, n-grams and rows as flat arrays, and the kernels that read them."""
