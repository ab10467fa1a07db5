"""What training shares with reading a model's scores: noise, subsampling and the tree."""

from gramvec._model.losses.huffman import ROOT, Tree, build_tree
from gramvec._model.losses.sampling import keep_probabilities, noise_probabilities, offset_weights
