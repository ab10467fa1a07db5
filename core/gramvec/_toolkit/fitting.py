"""Least squares for tables of rows."""

from gramvec._convert.fitting.ngrams import (
    MOST_BUCKETS,
    fit_ngrams,
    ngram_penalties,
    usual_subwords,
)
from gramvec._convert.fitting.ridge import COLUMNS, Sums, add_up, solve_ridge
from gramvec._convert.fitting.spool import Spool
from gramvec._convert.quantizing import compact, encoder_like
