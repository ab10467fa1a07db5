"""Reading labelled examples, and what tuning shares with classifying."""

from gramvec._evaluation.examples import Example, parts_of, read_examples
from gramvec._evaluation.labels import most_confused
from gramvec._model.classifier import confidences, lengths_with_doubt
from gramvec._model.folder import LABEL_VECTORS
from gramvec._model.manifest import Calibration, Labels
