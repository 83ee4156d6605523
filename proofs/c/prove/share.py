"""The share of a hit's verification, in executed instructions, that lies in proved code."""

import re
import subprocess
import sys
from bisect import bisect
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path

from .manifest import SOURCES, Run, Suite, suites
from .table import PAGE, Place, Report, fill, markdown

PROGRAM = Path("build/tests/instructions")
FRAME = re.compile(rf"^(\w+)\S*\n\S*{SOURCES}/\w+/([\w.]+)", re.M)
SYMBOL = re.compile(r"^ *\d+: (\w+) +\w+ (FILE|FUNC) +(\w+) .* (\S+)$", re.M)
LEAST = 0.9


def stacks(addresses: list[int]) -> dict[int, list[Place]]:
    """The library's functions that each instruction was inlined through, the innermost first."""
    command = ["addr2line", "--addresses", "--functions", "--inlines", "-e", str(PROGRAM)]
    text = subprocess.check_output(command, input="\n".join(map(hex, addresses)), text=True)
    frames = re.split(r"^0x\w+\n", text, flags=re.M)[1:]
    return {
        address: [(file, name) for name, file in FRAME.findall(each)]
        for address, each in zip(addresses, frames, strict=True)
    }


def units() -> list[tuple[int, str]]:
    """Where each function starts and, if it is static, which file was compiled to make it."""
    found, unit = [], ""
    listed = subprocess.check_output(["readelf", "--syms", "--wide", PROGRAM], text=True)
    for address, kind, binding, name in SYMBOL.findall(listed):
        if kind == "FILE":
            unit = name
        else:
            found.append((int(address, 16), unit if binding == "LOCAL" else ""))
    return sorted(found)


def is_about(run: Run, suite: Suite, files: set[str]) -> bool:
    cases = dict(case.split("=") for case in run.case)
    return (
        run.proof.claim != "safe"
        and run.suite in (None, suite)
        and int(cases.get("N", suite.n)) == suite.n
        and ("ISA" not in cases or f"{cases['ISA']}.c" in files)
    )


def is_proved(stack: list[Place], unit: str, suite: Suite, report: Report) -> bool:
    """One run, for this suite and instruction set, must be the proof of a function on the stack,
    and cover the helpers from there down. So the C library does not count, and nor does a helper
    where a caller with no proof has inlined it."""
    files = {unit, *(file for file, _ in stack)}
    return any(
        name in each.run.proof.functions
        and is_about(each.run, suite, files)
        and all(each in report.runs_of[helper] for helper in stack[:depth])
        for depth, (file, name) in enumerate(stack)
        for each in report.runs_of[file, name]
    )


def shares(report: Report) -> dict[str, list[tuple[int, Counter[str]]]]:
    """For each back end and suite, the instructions of one hit, and those that are not proved."""
    lines = [*map(str.split, subprocess.check_output([PROGRAM], text=True).splitlines())]
    counts = [Counter(int(step, 16) for step in steps) for _, *steps in lines]
    stack, starts = stacks(sorted({address for each in counts for address in each})), units()
    found = defaultdict(list)
    for (name, *_), steps, suite in zip(lines, counts, cycle(suites())):
        unproved: Counter[str] = Counter()
        for address, count in steps.items():
            unit = starts[bisect(starts, address, key=lambda start: start[0]) - 1][1]
            if not is_proved(stack[address], unit, suite, report):
                unproved[stack[address][-1][1] if stack[address] else "other libraries"] += count
        found[name].append((steps.total(), unproved))
    return found


def measure(report: Report, rewrite: bool) -> None:
    """The figures vary with the CPU and the compiler, so a check holds them only to the floor.
    `auto` mixes the others' kernels by timing them, which no verdict may depend on."""
    rows, short = [], []
    for name, found in shares(report).items():
        rows.append([f"`{name}`"])
        for suite, (steps, unproved) in zip(suites(), found, strict=True):
            share = 1 - unproved.total() / steps
            rows[-1].append(f"{share:.1%} of {round(steps, -2):,}")
            if share <= LEAST and name != "auto":
                most = ", ".join(f"{count} in {where}" for where, count in unproved.most_common(6))
                short.append(f"error: {name}, {suite.name}: only {share:.1%} is proved; not {most}")
    heads = [f"`sha256-n{suite.n}-w{1 << suite.lg_w}`" for suite in suites()]
    print(table := markdown(["back end", *heads], *rows))
    if rewrite:
        PAGE.write_text(fill(PAGE.read_text(), "share", table))
    if short:
        sys.exit("\n".join(short))
