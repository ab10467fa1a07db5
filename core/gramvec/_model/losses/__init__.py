"""What training and the reading of a model's scores share: noise, subsampling and the tree."""
