"""The recorded results: what the prover found, in which version, on which sources."""

import contextlib
import json
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _Record:
    prover: dict[str, str]
    sources: dict[str, str]
    rows: list[Row]
    verdicts: set[tuple[str, str, str, str]]


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def _read(path: Path) -> _Record:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(f"format version {stored['version']}")
        prover = {tool: stored["prover"][tool] for tool in ("tamarin", "maude")}
        rows = stored["results"]
        verdicts = {(row["theory"], row["lemma"], row["expected"], row["verdict"]) for row in rows}
        return _Record(prover, dict(stored["sources"]), rows, verdicts)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RunnerError(f"cannot read results in {path} ({error}); {_RECORD_AGAIN}") from error


def record(path: Path, prover: dict[str, str], theories: list[Theory], rows: list[Row]) -> None:
    """Stores `rows`, and keeps what the same prover found for other, unchanged theories."""
    today = {theory.name: theory.sha256 for theory in theories}
    proved = {row["theory"] for row in rows}
    with contextlib.suppress(RunnerError):
        old = _read(path)
        if old.prover == prover:
            kept = {name for name in today if old.sources.get(name) == today[name]} - proved
            rows = rows + [row for row in old.rows if row["theory"] in kept]
    rows = sorted(rows, key=lambda row: row["theory"])
    sources = {row["theory"]: today[row["theory"]] for row in rows}
    write_json(
        path, {"version": FORMAT_VERSION, "prover": prover, "sources": sources, "results": rows}
    )


def check_recorded(path: Path, theories: list[Theory]) -> str:
    """Says what the record holds, or raises if it does not speak of exactly these theories."""
    found = _read(path)
    wanted = {
        (theory.name, lemma.name, lemma.expected, lemma.expected)
        for theory in theories
        for lemma in theory.lemmas
    }
    today = {(theory.name, theory.sha256) for theory in theories}
    stale = {name for name, _ in today ^ set(found.sources.items())}
    stale |= {verdict[0] for verdict in wanted ^ found.verdicts}
    if stale:
        raise RunnerError(f"{path} is stale for {', '.join(sorted(stale))}; {_RECORD_AGAIN}")
    return (
        f"{len(wanted)} verdicts recorded with Tamarin {found.prover['tamarin']} match today's "
        f"{len(theories)} theories. They were not proved again: `make tamarin` does that."
    )
