"""Which functions of the core the library's public calls can reach."""

import subprocess
import sys
from pathlib import Path

from .joints import Joints

LIBRARY = Path("build/lib/liblooma.so")


def reachable(joints: Joints) -> set[str]:
    """The linker keeps a function only if an exported one leads to it. The compiler may have
    folded it into its caller, so the core's own calls are followed from those that it kept.
    Exits unless they include every headline function."""
    listed = subprocess.run(["nm", LIBRARY], check=True, capture_output=True, text=True).stdout
    functions = joints.core["functions"]
    found = {line.split()[-1] for line in listed.splitlines() if " looma_" in line} & {*functions}
    while (
        new := {f for name in found for f in functions[name]["callees"] if f in functions} - found
    ):
        found |= new
    headlines = {proof.functions[0] for proof in joints.proofs if proof.headline}
    if unused := sorted(headlines - found):
        sys.exit("\n".join(f"error: no public call of the library reaches {f}" for f in unused))
    return found
