"""Checks the proofs, plants faults, or writes the table in docs/soundness.md."""

import argparse
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

from . import faults, share, shipped, strength, verdicts
from .check import Outcome, check, joints_of, plant
from .manifest import OUTPUT, Fault, load
from .table import Report
from .tools import ToolError


def run_all(tasks: Sequence[Callable[[], Outcome]], jobs: int, success: str) -> list[Outcome]:
    """Prints each outcome as it comes, and exits unless all passed."""
    if not tasks:
        sys.exit("error: nothing has that name; --list shows the names")
    outcomes: list[Outcome] = []
    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(task) for task in tasks]):
            outcomes.append(done := future.result())
            word = success if done.passed else "FAILED"
            seconds = max(done.cpu_seconds, done.evidence.cold_seconds if done.evidence else 0)
            name = done.name + (" (cached)" if done.cpu_seconds < seconds else "")
            print(f"[{len(outcomes):3}/{len(tasks)}] {word} {seconds:5.1f} s  {name}")
            for note in done.notes[:10]:
                print(f"          {note}")
            sys.stdout.flush()
    finally:
        pool.shutdown(cancel_futures=True)
    failed = sum(not outcome.passed for outcome in outcomes)
    print(f"CPU time {sum(outcome.cpu_seconds for outcome in outcomes):.0f} s; logs in {OUTPUT}")
    print(f"cbmc: {len(outcomes) - failed} passed, {failed} failed")
    if failed:
        sys.exit(1)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(prog="prove", description=__doc__)
    parser.add_argument("names", nargs="*", help="only those whose name starts with one of these")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--list", action="store_true", help="print the names and stop")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--mutants", action="store_true", help="require each fault to be caught")
    mode.add_argument("--shipped", action="store_true", help="only check what the library reaches")
    mode.add_argument("--table", action="store_true", help="rewrite the table, without solving")
    mode.add_argument(
        "--mutations", type=int, nargs=2, help="how many, of the core and the kernels"
    )
    parser.add_argument("--seed", type=int, default=1, help="of those")
    arguments = parser.parse_args()
    solve = not arguments.table
    if arguments.names and arguments.table:
        parser.error("the table needs every proof")

    proofs, mutants = load()
    prefixes = tuple(arguments.names or [""])
    mutants = [mutant for mutant in mutants if mutant.name.startswith(prefixes)]
    if arguments.mutations:  # the names are then the mutations', and every proof must hold first
        prefixes = ("",)
    runs = [run for proof in proofs for run in proof.runs() if run.name.startswith(prefixes)]
    runs.sort(key=lambda run: [run.name.startswith(prefix) for prefix in prefixes].index(True))
    if arguments.list:
        print("\n".join([m.name for m in mutants] if arguments.mutants else [r.name for r in runs]))
    elif arguments.mutants:
        planted = [
            partial(faults.plant, each) if isinstance(each, Fault) else partial(plant, each, proofs)
            for each in mutants
        ]
        run_all(planted, arguments.jobs, "caught")
    elif arguments.shipped:
        reached = shipped.reachable(joints_of(proofs))
        print(f"The library reaches {len(reached)} of the core's functions")
    else:
        joints = joints_of(proofs)
        if impure := [*joints.purity()]:
            print("\n".join(f"error: {objection}" for objection in impure))
        tasks = [partial(check, run, joints, solve) for run in runs]
        outcomes = run_all(tasks, arguments.jobs, "proved" if solve else "linked")
        if impure:
            sys.exit("error: the proofs do not fit the core; see above")
        if arguments.names and not arguments.mutations:
            return
        evidence = [outcome.evidence for outcome in outcomes if outcome.evidence]
        report = Report(evidence, joints)
        if arguments.mutations:
            mutations = strength.chosen(report, arguments.seed, arguments.mutations)
            strength.measure(report, mutations, tuple(arguments.names or [""]), arguments.jobs)
        else:
            report.update(shipped.reachable(joints), verdicts.totals(), arguments.table)
            print(verdicts.age(evidence))
            share.measure(report, arguments.table)


try:
    main()
except ToolError as error:
    sys.exit(f"error: {error}")
