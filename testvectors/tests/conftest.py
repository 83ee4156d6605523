import argparse
import os
from pathlib import Path

import pytest
from looma_interop.vectors import command

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True, scope="session")
def _in_the_top_folder():
    os.chdir(ROOT)


@pytest.fixture
def check(capsys):
    """Runs `looma-interop vectors`, and gives its exit status and all that it printed."""

    def run(*arguments):
        parser = argparse.ArgumentParser(prog="looma-interop vectors")
        command.add_arguments(parser)
        status = command.run(parser.parse_args([str(argument) for argument in arguments]))
        return status, "".join(capsys.readouterr())

    return run
