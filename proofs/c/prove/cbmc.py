"""Builds one run's program, and reads CBMC's answer."""

import re
from pathlib import Path

from . import bridge
from .manifest import HOME, SOLVERS, Run
from .tools import Job, ToolError

RESULT = re.compile(r"^\[(\S+)\] (?:line \d+ )?(.*): (SUCCESS|FAILURE|UNKNOWN|ERROR)$", re.M)
REACHABLE = "reachable: "
# CBMC carries on after these, with a formula that no longer says what the program does.
# The targets of assigns clauses are built in, and never have a body.
UNSOUND = re.compile(
    r"\bignoring\b|is not declared|no body for (?!function '__CPROVER_(object_|assignable))", re.I
)
# On top of CBMC 6's own: bounds, pointers, division, signed overflow, shifts and unwinding.
CHECKS = ["--pointer-overflow-check"]
ALL_CHECKS = [
    *CHECKS,
    "--bounds-check",
    "--pointer-check",
    "--pointer-primitive-check",
    "--div-by-zero-check",
    "--signed-overflow-check",
    "--undefined-shift-check",
]
NO_CHECKS = ["--no-standard-checks", "--unwinding-assertions"]


def refuse_warnings(log: str) -> None:
    for line in log.splitlines():
        if UNSOUND.search(line) and not line.endswith(": SUCCESS"):
            raise ToolError(f"CBMC left something out: {line[:300]}")


def link(job: Job, run: Run, sources: Path, *defines: str) -> Path:
    """The harness, the library's sources and the compiled spec, with stubs in place."""
    proof = run.proof
    if proof.bridge:
        bridge.build(job, proof)
    program = job.folder / "linked.goto"
    includes = [sources, "verified-c/include", HOME / "common", job.folder]
    includes += [proof.folder / name for name in proof.includes]
    log = job.run(
        "goto-cc",
        *("goto-cc", "-std=c11", "-DLOOMA_CBMC", "--function", proof.entry, "-o", program),
        *(f"-D{define}" for define in [*run.defines, *defines]),
        *(f"-I{folder}" for folder in includes),
        proof.folder / proof.harness,
        *(sources / source for source in proof.sources),
    )
    refuse_warnings(log)
    if proof.stubs:
        pairs = [
            word for name in proof.stubs for word in ("--replace-calls", f"{name}:stub_{name}")
        ]
        job.run("stubs", "goto-instrument", *pairs, program, program)
    return program


def call_graph(job: Job, program: Path) -> list[tuple[str, str]]:
    log = job.run("calls", "goto-instrument", "--reachable-call-graph", program)
    plain = re.sub(r"\$link\d+", "", log)
    return re.findall(r"^(\S+) -> (\S+)$", plain, re.M)


def apply_contracts(job: Job, run: Run, program: Path) -> Path:
    proof = run.proof
    if not (proof.enforce or proof.replace or proof.loop_contracts):
        return program
    options = ["--no-malloc-may-fail", "--dfcc", proof.entry]
    if proof.enforce:
        options += ["--enforce-contract", proof.enforce]
    for name in proof.replace:
        options += ["--replace-call-with-contract", name]
    if proof.loop_contracts:
        options += ["--apply-loop-contracts"]
    instrumented = job.folder / "contracts.goto"
    refuse_warnings(job.run("contracts", "goto-instrument", *options, program, instrumented))
    return instrumented


def solve(job: Job, run: Run, program: Path) -> list[tuple[str, str, str]]:
    """Each property's name, text and status."""
    proof = run.proof
    options = [
        *(CHECKS if proof.safety_checks and not proof.checks_first else NO_CHECKS),
        "--no-malloc-may-fail",
        "--drop-unused-functions",
        "--slice-formula",
        *SOLVERS[proof.solver],
        *proof.flags,
    ]
    options += ["--object-bits", str(proof.object_bits)]
    if proof.unwind:
        options += ["--unwind", str(proof.unwind)]
    if any(flag.startswith(("--no-unwinding", "--partial-loops", "--depth")) for flag in options):
        raise ToolError("a proof may not cut paths short")
    if proof.checks_first:
        job.run("checks", "goto-instrument", *ALL_CHECKS, program, program)
    program = apply_contracts(job, run, program)
    log = job.run("cbmc", "cbmc", "--verbosity", "8", *options, program, accept=(0, 10))
    refuse_warnings(log)
    results = RESULT.findall(log)
    if not results or any(status == "ERROR" for _, _, status in results):
        raise ToolError(f"the solver gave no answer; see {job.folder}/cbmc.log")
    return results


def complaints(results: list[tuple[str, str, str]]) -> list[str]:
    """A reachability check is an assertion that must fail; every other one must hold."""
    found = []
    for name, text, status in results:
        if not text.startswith(REACHABLE):
            if status != "SUCCESS":
                found.append(f"{status} [{name}] {text}")
        elif status != "FAILURE":
            found.append(f"NOT {text}")
    if not any(text.startswith(REACHABLE) for _, text, _ in results):
        found.append("the harness has no REACHABLE check")
    return sorted(found, key=lambda line: not line.startswith("FAILURE"))
