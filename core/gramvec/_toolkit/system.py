"""The machine's memory and threads, and writing safely to its disks."""

from gramvec._base.progress import silent
from gramvec._base.resources import memory_limit, release_freed_memory
from gramvec._base.threads import do_behind
from gramvec._store.atomic import explain_write_errors, move_into_place, scratch_beside
from gramvec._store.replacing import FINDER_NOTES, check_only_holds, check_output, entry_names
