"""The command `looma-interop`."""

import argparse
import importlib


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="looma-interop")
    commands = parser.add_subparsers(required=True)
    vectors = importlib.import_module("looma_interop.vectors.command")
    sub = commands.add_parser("vectors", help="check an implementation against the vector files")
    vectors.add_arguments(sub)
    sub.set_defaults(run=vectors.run)
    args = parser.parse_args(argv)
    return int(args.run(args))
