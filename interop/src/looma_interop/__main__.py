"""Runs the command as `python -m looma_interop`."""

import sys

from looma_interop.cli import main

sys.exit(main())
