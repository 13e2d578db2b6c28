"""Batch collection: `advisor collect` at low priority, stopping at the coverage goals. Takes the same options."""

import os
import sys

from advisor.cli import main

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    sys.argv[1:1] = ["collect", "--up-to-goals"]
    main()
