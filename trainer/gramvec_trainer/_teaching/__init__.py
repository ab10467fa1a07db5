"""Teaching a model: fitting word vectors to what another model knows."""
