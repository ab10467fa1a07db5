"""Reading and writing users' files: archives, text and tables."""
