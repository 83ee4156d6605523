"""The two implementations that are mutated, each as a vector driver and as a shim."""

import importlib
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import peer_copy
from looma_interop.runner.party import Implementation
from looma_interop.vectors.driver import Driver, Reply, parse_reply
from sites import Mutant, altered

PATIENCE = 20


class DoesNotBuild(Exception):
    pass


class Subject(Protocol):
    """An implementation with some mutants in it."""

    def driver(self) -> Driver: ...
    def driver_command(self) -> list[str]: ...
    def shim(self) -> Implementation: ...


def _files(folder: str, names: str, suffix: str) -> list[Path]:
    return sorted(path for name in names.split() for path in Path(folder).glob(name + suffix))


class _DriverInProcess(Driver):
    def __init__(self, package: str) -> None:
        super().__init__([], PATIENCE)
        self._peer = importlib.import_module(f"{package}.driver").Driver()

    def ask(self, line: str) -> Reply:
        return parse_reply(self._peer.answer(line).encode())


class Python:
    """The Python peer, but for its TLS and X.509."""

    FILES = _files(
        "interop/src/looma_interop/peer",
        "wots merkle header record signature hint tags hinting verifier identity batch endpoint",
        ".py",
    )

    def __init__(self, mutants: Sequence[Mutant], _: Path, scratch: Path) -> None:
        self._folder = scratch
        sys.dont_write_bytecode = True
        try:
            self._package = peer_copy.load(
                scratch, {path.name: altered(path, mutants) for path in self.FILES}
            )
        except Exception as error:
            raise DoesNotBuild from error

    def driver(self) -> Driver:
        return _DriverInProcess(self._package)

    def driver_command(self) -> list[str]:
        python = "env", f"PYTHONPATH={self._folder}", sys.executable
        return [*python, "-B", "-m", f"{self._package}.driver"]

    def shim(self) -> Implementation:
        return peer_copy.implementation(self._package)


class C:
    """The core, and the files that make the protocol's decisions around it."""

    FILES = _files(
        "verified-c/src",
        "core/* verifier/verifying verifier/key_record signer/signing session/checking"
        " session/hints session/signing",
        ".c",
    )

    def __init__(self, mutants: Sequence[Mutant], tree: Path, _: Path) -> None:
        self._tree = tree
        for path in self.FILES:
            if (text := altered(path, mutants)) != (tree / path).read_text():
                (tree / path).write_text(text)

    def _program(self, name: str) -> Path:
        make = "make", "CFLAGS=-O1", "LDFLAGS=-s", "WERROR=", f"build/bin/{name}"
        if subprocess.run(make, cwd=self._tree, capture_output=True).returncode:
            raise DoesNotBuild
        return self._tree / "build/bin" / name

    def driver(self) -> Driver:
        return Driver(self.driver_command(), PATIENCE)

    def driver_command(self) -> list[str]:
        return [str(self._program("looma-vector-driver"))]

    def shim(self) -> Implementation:
        return Implementation.shim("altered", self._program("looma-shim"))


def copy_checkout(tree: Path) -> None:
    """The C is changed and built in a copy, which shares the checkout's dependencies."""
    listing = subprocess.run(["git", "ls-files", "-z"], check=True, capture_output=True, text=True)
    shutil.rmtree(tree, ignore_errors=True)
    for path in map(Path, filter(None, listing.stdout.split("\0"))):
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tree / path, follow_symlinks=False)
    shutil.copytree("build/pinned", tree / "build/pinned", copy_function=shutil.copy)
    (tree / "build/deps").symlink_to(Path("build/deps").resolve())
    unchanged = C([], tree, tree)
    unchanged.driver_command()
    unchanged.shim()
