"""The recorded results: what the last whole run found, with which prover, on which sources."""

import json
from pathlib import Path
from typing import TypedDict

from . import RunnerError
from .theory import Theory

FORMAT_VERSION = 1
_RECORD_AGAIN = "prove them again with `make tamarin RECORD=1`"


class Row(TypedDict):
    theory: str
    lemma: str
    expected: str
    verdict: str
    steps: int
    seconds: float


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def record(path: Path, versions: dict[str, str], theories: list[Theory], rows: list[Row]) -> None:
    sources = {theory.name: theory.sha256 for theory in theories}
    write_json(
        path, {"version": FORMAT_VERSION, "prover": versions, "sources": sources, "results": rows}
    )


def check_recorded(path: Path, theories: list[Theory]) -> str:
    """Says what the record holds, or raises if it does not speak of exactly these theories."""
    try:
        recorded = json.loads(path.read_text(encoding="utf-8"))
        if recorded["version"] != FORMAT_VERSION:
            raise ValueError(f"format version {recorded['version']}")
        version = recorded["prover"]["tamarin"]
        sources = dict(recorded["sources"])
        found = {
            (r["theory"], r["lemma"], r["expected"], r["verdict"]) for r in recorded["results"]
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RunnerError(f"cannot read results in {path} ({error}); {_RECORD_AGAIN}") from error
    wanted = {
        (theory.name, lemma.name, lemma.expected, lemma.expected)
        for theory in theories
        for lemma in theory.lemmas
    }
    today = {theory.name: theory.sha256 for theory in theories}
    stale = {name for name in today.keys() | sources.keys() if today.get(name) != sources.get(name)}
    stale |= {str(row[0]) for row in found ^ wanted}
    if stale:
        raise RunnerError(f"{path} is stale for {', '.join(sorted(stale))}; {_RECORD_AGAIN}")
    return (
        f"{len(found)} verdicts recorded with Tamarin {version} match today's {len(theories)} "
        "theories. They were not proved again: `make tamarin` does that."
    )
