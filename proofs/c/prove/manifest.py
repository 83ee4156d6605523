"""The proofs and planted faults that each folder's proofs.toml declares."""

import itertools
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

HOME = Path("proofs/c")
SOURCES = Path("verified-c/src")
OUTPUT = Path("build/proofs/c")

SOLVERS = {
    "minisat": [],
    "kissat": ["--external-sat-solver", "kissat"],
    "z3": ["--z3"],
    "bitwuzla": ["--bitwuzla"],
}


@dataclass(frozen=True)
class Proof:
    """README.md explains the fields."""

    folder: Path
    name: str
    claim: Literal["safe", "equal", "property"]
    functions: list[str]
    harness: str
    entry: str
    sources: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    cases: dict[str, list[int | str]] = field(default_factory=dict)
    enforce: str = ""
    replace: list[str] = field(default_factory=list)
    loop_contracts: bool = False
    stubs: list[str] = field(default_factory=list)
    bridge: str = ""
    stack: int = 1024
    rustc: list[str] = field(default_factory=list)
    guess_windows: bool = False
    object_bits: int = 12
    safety_checks: bool = True
    checks_first: bool = False
    unwind: int = 0
    flags: list[str] = field(default_factory=list)
    solver: str = "minisat"
    cpu_seconds: int = 300
    bound: str = ""
    statement: str = ""

    def __post_init__(self) -> None:
        if self.claim not in ("safe", "equal", "property") or self.solver not in SOLVERS:
            raise ValueError(f"{self.name}: unknown claim or solver")
        if self.claim == "equal" and not self.bridge:
            raise ValueError(f"{self.name}: only a proof with a bridge can claim 'equal'")
        if self.claim == "property" and not self.statement:
            raise ValueError(f"{self.name}: say in `statement` which property is proved")

    def runs(self) -> Iterator["Run"]:
        for values in itertools.product(*self.cases.values()):
            yield Run(self, [f"{k}={v}" for k, v in zip(self.cases, values, strict=True)])


@dataclass(frozen=True)
class Run:
    """One case of a proof: one call of CBMC."""

    proof: Proof
    defines: list[str]

    @property
    def name(self) -> str:
        # It is a folder's name too, and z3 takes any argument with = in it for an option.
        return "-".join([self.proof.name, *self.defines]).replace("=", "")


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    old: str
    new: str
    proof: str


def proof_of(folder: Path, fields: dict[str, Any]) -> Proof:
    """`looma_f` is by default proved as `f.CLAIM`, by the harness function `CLAIM_f`."""
    claim, short = fields["claim"], fields["functions"][0].removeprefix("looma_")
    usual: dict[str, Any] = {
        "name": f"{short}.{claim}",
        "harness": f"{claim}.c",
        "entry": f"{claim}_{short}",
    }
    if claim == "safe":
        usual["enforce"] = fields["functions"][0]
    return Proof(folder, **usual | fields)


def load() -> tuple[list[Proof], list[Mutant]]:
    proofs: list[Proof] = []
    mutants: list[Mutant] = []
    for path in sorted(HOME.glob("*/proofs.toml")):
        try:
            declared = tomllib.loads(path.read_text())
            defaults = declared.pop("defaults", {})
            for entry in declared.pop("proof"):
                proofs.append(proof_of(path.parent, defaults.get(entry["claim"], {}) | entry))
            mutants += [Mutant(**entry) for entry in declared.pop("mutant", [])]
        except (KeyError, TypeError, ValueError) as error:
            sys.exit(f"error: {path}: {error}")
        if declared:
            sys.exit(f"error: {path}: unknown keys {sorted(declared)}")
    names = [proof.name for proof in proofs]
    if repeated := {name for name in names if names.count(name) > 1}:
        sys.exit(f"error: more than one proof is called {sorted(repeated)}")
    return proofs, mutants
