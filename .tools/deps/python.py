"""PyPI packages, in one virtual environment."""

import importlib.util
import sys
from pathlib import Path

from .common import DEPS, SetupError, name_of, once, run

VENV = DEPS / "venv"
PYTHON = VENV / "bin" / "python"


def install(requirements: Path) -> None:
    def job() -> None:
        if not (VENV / "bin" / "pip").exists():
            if importlib.util.find_spec("ensurepip") is None:
                raise SetupError("this Python has no ensurepip; on Debian, install python3-venv")
            run("making the Python environment", [sys.executable, "-m", "venv", VENV])
        run(
            f"installing the {name_of(requirements)} packages",
            [PYTHON, "-m", "pip", "install", "--require-hashes", "--no-deps", "-r", requirements],
        )

    once(requirements, VENV, job)


def pin(source: Path) -> None:
    options = ["--generate-hashes", "--no-header", "--no-annotate", "--python-version", "3.11"]
    output = source.with_suffix(".txt")
    run("pinning", [PYTHON, "-m", "uv", "pip", "compile", *options, source, "-o", output])
