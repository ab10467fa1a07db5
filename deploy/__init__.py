"""Files that deploy gramvec, and a rehearsal of them that needs no container engine."""
