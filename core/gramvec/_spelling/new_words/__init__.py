"""How likely a string is to be a real word that the vocabulary lacks."""
