"""Reading a corpus, whole or in parts."""

from gramvec._base.errors import kind_of
from gramvec._io.arguments import check_whole
from gramvec._io.corpus import can_cut, inspect_starts, read_part, read_pieces
from gramvec._io.own_files import is_own_folder
from gramvec._io.sources import classify, find_files
from gramvec._io.tables.record import ReadOptions, caseless, listed, warn
from gramvec._io.textfiles import STANDARD_INPUT
