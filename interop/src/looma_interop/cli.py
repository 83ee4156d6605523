"""The command `looma-interop`."""

import argparse

from looma_interop.runner import command as handshakes
from looma_interop.vectors import command as vectors


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="looma-interop", description="Tests an implementation of Looma."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module, summary in (
        ("run", handshakes, "run live handshakes against an implementation's shim"),
        ("vectors", vectors, "check an implementation against the vector files"),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    return int(args.run(args))
