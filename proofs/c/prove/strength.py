"""Measures the proofs against mechanical mutations. The record lets a stopped run resume."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from itertools import islice

from . import cache, cbmc, verdicts
from .check import Evidence, build_of, copy_with
from .manifest import OUTPUT
from .mutations import Mutation, shuffled
from .table import PAGE, Report, fill
from .tools import Job, ToolError
from .verdicts import HARMLESS, REFUTED, SURVIVED, UNFINISHED, Verdict

VIOLATED = re.compile(r"^Violated property:\n.*\n +(.*)", re.M)


def is_valid_c(mutation: Mutation) -> bool:
    """Swapping a pointer and a number, say, is for the compiler to refuse."""

    def compiles() -> bool:
        copy = copy_with(Job(OUTPUT / "mutations/syntax", 0), mutation.file, text)
        changed = copy / mutation.file
        users = [
            f for f in changed.parent.glob("*.c") if f == changed or changed.name in f.read_text()
        ]
        command = [
            "gcc",
            "-std=c11",
            "-fsyntax-only",
            "-Werror",
            f"-I{copy}",
            "-Iverified-c/include",
        ]
        if changed.suffix == ".h" and changed.parent.name == "core":
            users = [changed]
        return subprocess.run([*command, *users], capture_output=True).returncode == 0

    text = mutation.text()
    return cache.remember("syntax", text, compiles)


def chosen(report: Report, seed: int, counts: list[int]) -> list[Mutation]:
    """The first that compile, of the core and of the kernels."""
    proved = [mutation for mutation in shuffled(seed) if report.runs_of[mutation.place]]
    return [
        mutation
        for part, count in zip(verdicts.PARTS, counts, strict=True)
        for mutation in islice(
            (m for m in proved if m.file.startswith(part) and is_valid_c(m)), count
        )
    ]


def in_order(mutation: Mutation, runs: list[Evidence], last_time: str) -> list[Evidence]:
    """By cost over promise. A proof of safety sees fewer faults, and so does a second case."""
    cases: Counter[str] = Counter()
    price = {}
    for each in sorted(runs, key=lambda each: each.cold_seconds):
        proof = each.run.proof
        cases[proof.name] += 1
        doubt = (3 if proof.claim == "safe" else 1) * cases[proof.name]
        doubt *= 1 if mutation.function in proof.functions else 2
        price[each.run.name] = 0 if each.run.name == last_time else (1 + each.cold_seconds) * doubt
    return sorted(runs, key=lambda each: price[each.run.name])


def attempt(build: cbmc.Build) -> list[str]:
    """The verdict, and the first property that has a counterexample."""
    job, proof = build.job, build.run.proof
    program = build.program
    if proof.checks_first:
        job.run("checks", "goto-instrument", *cbmc.ALL_CHECKS, program, program)
    if options := cbmc.contract_options(proof):
        job.run("contracts", "goto-instrument", *options, program, program)
    whole = cbmc.solver_options(proof)
    # A loop may no longer have a bound. A counterexample in its first turns is still a real one.
    short = [*(o for o in whole if o != "--unwinding-assertions"), "--no-unwinding-assertions"]
    for options in (whole, short if proof.unwind else [*short, "--unwind", "40"]):
        command = ["cbmc", "--verbosity", "4", "--stop-on-fail", *options]
        try:
            log = job.run("cbmc", *command, program, accept=(0, 10))
        except ToolError:
            continue
        cbmc.refuse_warnings(log.partition("Counterexample:")[0])
        if violated := VIOLATED.search(log):
            return [REFUTED, violated[1]]
        if options is whole and "VERIFICATION SUCCESSFUL" in log:
            return [SURVIVED, ""]
    return [UNFINISHED, ""]


def judge(mutation: Mutation, runs: list[Evidence]) -> Verdict:
    """Stops at the first counterexample. A tool's error or a time-out refutes nothing."""
    job = Job(OUTPUT / "mutations" / mutation.name, 0)
    copy = copy_with(job, mutation.file, mutation.text())
    found = verdicts.of(mutation, SURVIVED)
    endless = set()
    for each in runs:
        if each.run.proof.name in endless:
            continue
        job.cpu_limit = 15 + 2 * round(each.cold_seconds)
        try:
            build = build_of(job, each.run, copy, "NO_REACHABILITY")
            key = [build.key(), job.cpu_limit]
            word, claim = cache.remember("attempts", key, partial(attempt, build))
        except ToolError as error:
            word, claim = UNFINISHED, str(error)
        if word != SURVIVED:
            found = verdicts.of(mutation, word, each, claim)
            endless.add(each.run.proof.name)
        if word == REFUTED:
            shutil.rmtree(job.folder)
            break
    print(f"{job.cpu_seconds:5.1f} s  {found.word}: {mutation.name} {found.run}")
    print(f"         {mutation.change}", flush=True)
    return found


def measure(report: Report, mutations: list[Mutation], only: tuple[str, ...], jobs: int) -> None:
    """Tries those that the record does not settle for today's code and proofs."""
    harmless, before = verdicts.harmless(), verdicts.read()
    record = {m.name: before.get(m.name) or verdicts.of(m, verdicts.UNTRIED) for m in mutations}
    tasks = []
    for mutation in mutations:
        known = record[mutation.name]
        if mutation.name in harmless:
            record[mutation.name] = verdicts.of(mutation, HARMLESS)
        elif not known.stands(report.evidence) and mutation.file.startswith(only):
            runs = in_order(mutation, report.runs_of[mutation.place], known.run)
            tasks.append(partial(judge, mutation, runs))
    verdicts.write(record)
    with ThreadPoolExecutor(jobs) as pool:
        for future in as_completed([pool.submit(task) for task in tasks]):
            record[future.result().name] = future.result()
            verdicts.write(record)
    print(totals := verdicts.totals())
    PAGE.write_text(fill(PAGE.read_text(), "mutations", totals))
    if left := [name for name, each in record.items() if each.word not in (REFUTED, HARMLESS)]:
        sys.exit(f"error: mend a proof, or give the reason in harmless.toml, for {' '.join(left)}")
