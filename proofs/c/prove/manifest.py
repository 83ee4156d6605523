"""The proofs and planted faults that each folder's proofs.toml declares."""

import itertools
import re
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
class Suite:
    scheme: int
    n: int
    lg_w: int
    chains: int

    @property
    def name(self) -> str:
        return f"N{self.n}" + (f"W{1 << self.lg_w}" if self.lg_w != 2 else "")


def suites() -> list[Suite]:
    """The rows of LOOMA_SUITES. params_of_suite.equal shows that they are the spec's."""
    text = (SOURCES / "core/params.h").read_text()
    schemes = dict(re.findall(r"^#define (LOOMA_SCHEME_\w+) (0x\w+)", text, re.M))
    rows = re.findall(r"^ +ROW\(argument, (.*)\)", text, re.M)
    fields = [row.split(", ") for row in rows]
    return [Suite(int(schemes[s], 16), int(n), int(w), int(c)) for s, _, n, w, _, c in fields]


@dataclass(frozen=True)
class Proof:
    """README.md explains the fields."""

    folder: Path
    name: str
    claim: Literal["safe", "equal", "property", "fit"]
    functions: list[str]
    harness: str
    entry: str
    sources: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    cases: dict[str, list[int | str]] = field(default_factory=dict)
    each_suite: bool = False
    enforce: str = ""
    replace: list[str] = field(default_factory=list)
    loop_contracts: bool = False
    stubs: list[str] = field(default_factory=list)
    unwritten: list[str] = field(default_factory=list)
    induction: list[str] = field(default_factory=list)
    step_of: str = ""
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
    cpu_seconds: int = 600
    bound: str = ""
    statement: str = ""
    headline: bool = False

    def __post_init__(self) -> None:
        if self.claim not in ("safe", "equal", "property", "fit") or self.solver not in SOLVERS:
            raise ValueError(f"{self.name}: unknown claim or solver")
        if self.claim == "equal" and not self.bridge:
            raise ValueError(f"{self.name}: only a proof with a bridge can claim 'equal'")
        if self.claim == "property" and not self.statement:
            raise ValueError(f"{self.name}: say in `statement` which property is proved")

    def runs(self) -> Iterator["Run"]:
        for suite in suites() if self.each_suite else [None]:
            for values in itertools.product(*self.cases.values()):
                yield Run(
                    self, suite, [f"{k}={v}" for k, v in zip(self.cases, values, strict=True)]
                )


@dataclass(frozen=True)
class Run:
    """One case of a proof: one call of CBMC."""

    proof: Proof
    suite: Suite | None
    case: list[str]

    @property
    def defines(self) -> list[str]:
        of_suite = vars(self.suite) if self.suite else {}
        return [*(f"{name.upper()}={value}" for name, value in of_suite.items()), *self.case]

    @property
    def name(self) -> str:
        # It is a folder's name too, and z3 takes any argument with = in it for an option.
        words = [self.proof.name, *([self.suite.name] if self.suite else []), *self.case]
        return "-".join(words).replace("=", "")


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    old: str
    new: str
    proof: str


@dataclass(frozen=True)
class Fault:
    """Anywhere in the tree. `make` with these arguments must then fail, and say so."""

    name: str
    file: str
    old: str
    new: str
    make: str
    says: str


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


def load() -> tuple[list[Proof], list[Mutant | Fault]]:
    proofs: list[Proof] = []
    mutants: list[Mutant | Fault] = []
    for path in sorted(HOME.glob("*/proofs.toml")):
        try:
            declared = tomllib.loads(path.read_text())
            defaults = declared.pop("defaults", {})
            for entry in declared.pop("proof"):
                proofs.append(proof_of(path.parent, defaults.get(entry["claim"], {}) | entry))
            mutants += [Mutant(**entry) for entry in declared.pop("mutant", [])]
            mutants += [Fault(**entry) for entry in declared.pop("fault", [])]
        except (KeyError, TypeError, ValueError) as error:
            sys.exit(f"error: {path}: {error}")
        if declared:
            sys.exit(f"error: {path}: unknown keys {sorted(declared)}")
    names = [proof.name for proof in proofs]
    if repeated := {name for name in names if names.count(name) > 1}:
        sys.exit(f"error: more than one proof is called {sorted(repeated)}")
    return proofs, mutants
