"""From a user's corpus to a vocabulary and a file of word ids."""
