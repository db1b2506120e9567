"""`python -m gridlab` is the `gridlab` command."""

import sys

from gridlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
