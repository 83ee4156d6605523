"""Results kept under the hash of all that they follow from. PROOF_CACHE moves the folder."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from .manifest import HOME

T = TypeVar("T")

FOLDER = Path(os.environ.get("PROOF_CACHE") or "build/cache/proofs")
PINS = ["provers.conda.json", "cbmc.debian.toml", "bitwuzla.requirements.txt", "bin/bitwuzla"]
TOOLS = hashlib.sha256(b"".join((HOME / name).read_bytes() for name in PINS)).hexdigest()


def contents(*paths: Path) -> list[tuple[str, str]]:
    return [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths]


def fingerprint(inputs: object) -> str:
    return hashlib.sha256(json.dumps([TOOLS, inputs]).encode()).hexdigest()


def remember(kind: str, inputs: object, compute: Callable[[], T]) -> T:
    """The value must be what JSON gives back unchanged. An exception is not remembered."""
    path = FOLDER / kind / fingerprint(inputs)
    if path.exists():
        known: T = json.loads(path.read_text())
        return known
    value = compute()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        json.dump(value, file)
    Path(file.name).replace(path)
    return value
