"""Cutting text into tokens."""

from gramvec._text.known_parts import KNOWN_PARTS
from gramvec._text.scripts import syllabic_share
from gramvec._text.splitting import SEPARATORS, split_tokens
from gramvec._text.tokenizers import Tokenizer, get_tokenizer, query_tokenizer, tokenizer_of_model
