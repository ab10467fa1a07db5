"""The gramvec command line, HTTP service and explorer page."""
