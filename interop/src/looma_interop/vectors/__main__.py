"""`python -m looma_interop.vectors`: the same command, for a machine without `cryptography`."""

import argparse
import sys

from .command import add_arguments, run

parser = argparse.ArgumentParser(prog="python3 -m looma_interop.vectors")
add_arguments(parser)
sys.exit(run(parser.parse_args()))
