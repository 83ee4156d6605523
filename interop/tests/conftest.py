"""Fixtures, and the options with which pytest runs the matrix on a shim."""

import shlex
import sys
from pathlib import Path

import pytest
from looma_interop.runner.case import Bench
from looma_interop.runner.pki import Pki

SOURCE = Path(__file__).resolve().parents[1] / "src"


def pytest_addoption(parser):
    parser.addoption("--shim", type=Path, help="run every case on this executable")


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    return Bench(
        Pki(folder / "pki"),
        folder / "failures",
        timeout=120,
        repeat=lambda name: shlex.join(["looma-interop", "run", "--shim", "SHIM", "--case", name]),
    )


@pytest.fixture
def script(tmp_path):
    """Makes an executable of shell text, in which `python` can import this package."""

    def write(text):
        path = tmp_path / "a shim"
        python = f"PYTHONPATH={shlex.quote(str(SOURCE))} {shlex.quote(sys.executable)}"
        path.write_text(f'#!/bin/sh\npython() {{ {python} "$@"; }}\n{text}\n')
        path.chmod(0o755)
        return path

    return write
