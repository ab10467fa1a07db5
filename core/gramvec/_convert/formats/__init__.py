"""Other tools' files: fastText, word2vec and GloVe. They are converted here, at the edge."""
