"""The public Model: resolving words, pooling texts and contexts; its folder and its writer."""
