"""The compiled training loop, one for every model and loss."""
