"""The table of weights: its rows, its starting values, and the model made from it."""
