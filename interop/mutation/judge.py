"""Runs the kit's checks on an implementation with mutants in it, until one fails."""

import contextlib
import io
import multiprocessing
import os
import resource
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path

from looma_interop import cli
from looma_interop.cases import all_cases
from looma_interop.runner.case import FAIL, Bench, Case
from looma_interop.runner.party import Implementation
from looma_interop.runner.pki import FALCON, Pki
from looma_interop.vectors.check import run_case
from looma_interop.vectors.command import COMMITTED
from looma_interop.vectors.files import load
from sites import Mutant
from subjects import PATIENCE, DoesNotBuild, Subject

VECTORS, COMPARE, UNFIT = "vectors", "compare", "does not build"
_CPU_SECONDS = 6  # For one check. No honest one takes half as long.
_MEMORY = 4 << 30

Build = Callable[[Sequence[Mutant], Path, Path], Subject]


class Judge:
    def __init__(self, build: Build, tree: Path, folder: Path) -> None:
        self._build, self._tree = build, tree
        self._vectors = [case for file in load([COMMITTED]) for case in file.cases]
        self._pki = Pki(folder / "pki")
        for role in "client", "server":
            self._pki.credential(FALCON, role)  # Once, and not in each child.
        self.checks = [VECTORS, *_cases(Implementation.shim("altered", Path())), COMPARE]

    def matching(self, globs: Sequence[str]) -> list[str]:
        return [it for glob in globs for it in self.checks if fnmatchcase(it, glob)]

    def first_failure(self, mutants: Sequence[Mutant], checks: Sequence[str]) -> str | None:
        failed, seconds = self._in_a_child(mutants, checks)
        if failed in checks and seconds > PATIENCE:  # It hangs, or the machine stood still.
            failed, _ = self._in_a_child(mutants, checks[checks.index(failed) :])
        return failed

    def _in_a_child(
        self, mutants: Sequence[Mutant], checks: Sequence[str]
    ) -> tuple[str | None, float]:
        """A mutant may loop or eat memory. The last check that its process began has failed."""
        context = multiprocessing.get_context("fork")
        reader, writer = context.Pipe(duplex=False)
        with tempfile.TemporaryDirectory() as scratch, reader:
            child = context.Process(target=self._run, args=(mutants, checks, scratch, writer))
            child.start()
            writer.close()
            last, began = UNFIT, time.monotonic()
            with contextlib.suppress(EOFError):
                while True:
                    last, began = reader.recv(), time.monotonic()
            child.join()
        return last, time.monotonic() - began

    def _run(
        self, mutants: Sequence[Mutant], checks: Sequence[str], scratch: str, parent: Connection
    ) -> None:
        tempfile.tempdir = scratch
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
        try:
            for news in self._progress(mutants, checks, Path(scratch)):
                parent.send(news)
                limit = int(time.process_time()) + _CPU_SECONDS
                resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.RLIM_INFINITY))
        except DoesNotBuild:
            parent.send(UNFIT)
        finally:
            os._exit(0)  # No thread of a mutant is waited for.

    def _progress(
        self, mutants: Sequence[Mutant], checks: Sequence[str], scratch: Path
    ) -> Iterator[str | None]:
        """Yields each check before it runs, and None after the last if all have passed."""
        subject = self._build(mutants, self._tree, scratch)
        bench = Bench(self._pki, scratch / "failures", PATIENCE, str)
        cases = cache(lambda: _cases(subject.shim()))
        for check in checks:
            yield check
            if check == VECTORS:
                driver = subject.driver()
                passed = all(run_case(driver, it).result == "pass" for it in self._vectors)
                passed &= driver.close() is None
            elif check == COMPARE:
                command = shlex.join(subject.driver_command())
                with contextlib.redirect_stdout(io.StringIO()):
                    options = "--seed=mutants", "--rounds=20", f"--out={scratch}"
                    passed = cli.main([COMPARE, *options, command]) == 0
            else:
                passed = bench.run(cases()[check]).verdict != FAIL
            if not passed:
                return
        yield None


def _cases(subject: Implementation) -> dict[str, Case]:
    return {case.name: case for case in all_cases([subject], None)}
