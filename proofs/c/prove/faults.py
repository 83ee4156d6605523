"""Plants a fault in a copy of the whole tree, to show that the checks around the proofs work."""

import os
import shutil
import subprocess
from pathlib import Path

from . import cache
from .check import Outcome
from .manifest import OUTPUT, Fault

COPIED = ["proofs", "verified-c", "build/obj", "build/lib", "build/pinned"]


def copy_tree(tree: Path) -> None:
    """With the files' times, so that make builds only what the fault changes."""
    shutil.rmtree(tree, ignore_errors=True)
    for part in filter(os.path.exists, COPIED):
        shutil.copytree(part, tree / part, symlinks=True)
    for path in [*Path().iterdir(), Path("build/deps")]:
        if not (tree / path).exists() and path.name != ".git":
            (tree / path).symlink_to(path.absolute())


def plant(fault: Fault) -> Outcome:
    outcome = Outcome(fault.name)
    text = Path(fault.file).read_text()
    if text.count(fault.old) != 1 or not fault.file.startswith(tuple(COPIED)):
        outcome.notes = [f"needs `old` once in {fault.file}, under one of {COPIED}"]
        return outcome
    tree = OUTPUT / "faults" / fault.name
    copy_tree(tree)
    (tree / fault.file).write_text(text.replace(fault.old, fault.new))
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "ONLY")}
    made = subprocess.run(
        ["make", *fault.make.split(), "PROOF_JOBS=1"],
        cwd=tree,
        env=env | {"PROOF_CACHE": str(cache.FOLDER.absolute())},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    lines = made.stdout.splitlines()
    said = [line.strip() for line in lines if fault.says in line]
    outcome.passed = made.returncode != 0 and bool(said)
    outcome.notes = (
        said[:1] if outcome.passed else [f"make does not say `{fault.says}`", *lines[-8:]]
    )
    if outcome.passed:
        shutil.rmtree(tree)
    return outcome
