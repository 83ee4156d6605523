"""Checks one run, or one planted fault."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from . import cache, cbmc, facts, terms
from .joints import Joints
from .manifest import OUTPUT, SOURCES, Mutant, Proof, Run
from .tools import Job, ToolError


@dataclass(eq=False)
class Evidence:
    run: Run
    linked: facts.Linked
    fingerprint: str  # of the program and of CBMC's options
    cold_seconds: float = 0.0  # what the solver took, now or when the answer was cached


@dataclass
class Outcome:
    name: str
    passed: bool = False
    cpu_seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    evidence: Evidence | None = None


def joints_of(proofs: list[Proof], sources: Path = SOURCES, folder: Path = OUTPUT) -> Joints:
    return Joints(proofs, facts.core_of(Job(folder, 300), sources))


def build_of(job: Job, run: Run, sources: Path, *defines: str) -> cbmc.Build:
    terms.write(job, run, sources)
    return cbmc.Build(job, run, sources, *defines)


def objections(joints: Joints, build: cbmc.Build) -> list[str]:
    proof = build.run.proof
    found = joints.objections(proof, build.linked, {*build.contracts})
    return [*found, *joints.unkept(proof, build.linked)]


def check(run: Run, joints: Joints, solve: bool) -> Outcome:
    outcome = Outcome(run.name)
    job = Job(OUTPUT / run.name, run.proof.cpu_seconds)
    try:
        build = build_of(job, run, SOURCES)
        outcome.evidence = Evidence(run, build.linked, cache.fingerprint(build.key()))
        outcome.notes = objections(joints, build)
        if solve and not outcome.notes:
            answer = build.answer()
            outcome.notes = cbmc.complaints(answer["results"])
            outcome.evidence.cold_seconds = answer["cpu_seconds"]
    except ToolError as error:
        outcome.notes = [str(error)]
    outcome.passed, outcome.cpu_seconds = not outcome.notes, job.cpu_seconds
    return outcome


def copy_with(job: Job, file: str, text: str) -> Path:
    """The library's sources, with one file changed."""
    copy = job.folder / "src"
    shutil.rmtree(copy, ignore_errors=True)
    for part in ("core", "hash"):
        shutil.copytree(SOURCES / part, copy / part)
    (copy / file).write_text(text)
    return copy


def refutation(build: cbmc.Build) -> list[str]:
    return [text for _, text, status in build.answer()["results"] if status == "FAILURE"]


def plant(mutant: Mutant, proofs: list[Proof]) -> Outcome:
    """A refuted property or a broken joint catches a fault: not a compile error, nor a time-out."""
    outcome = Outcome(mutant.name)
    runs = [
        run for proof in proofs for run in proof.runs() if mutant.proof in (proof.name, run.name)
    ]
    text = (SOURCES / mutant.file).read_text()
    if not runs or text.count(mutant.old) != 1:
        outcome.notes = [f"needs the proof {mutant.proof}, and `old` once in {mutant.file}"]
        return outcome
    job = Job(OUTPUT / "mutants" / mutant.name, runs[0].proof.cpu_seconds)
    copy = copy_with(job, mutant.file, text.replace(mutant.old, mutant.new))
    outcome.notes = [f"{mutant.proof} still holds"]
    try:
        joints = joints_of(proofs, copy, job.folder)
        for run in runs:
            build = build_of(job, run, copy, "NO_REACHABILITY")
            if refuted := objections(joints, build) or refutation(build):
                outcome.passed, outcome.notes = True, [f"{run.name} refutes: {refuted[0]}"]
                break
    except ToolError as error:
        outcome.notes = [str(error)]
    outcome.cpu_seconds = job.cpu_seconds
    return outcome
