"""`python -m gramvec_app` is the `gramvec` command."""

import sys

from gramvec_app.cli import main

if __name__ == "__main__":
    sys.exit(main())
