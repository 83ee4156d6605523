"""The command `looma-interop vectors`."""

import argparse
import secrets
import shlex
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from dataclasses import replace
from pathlib import Path

from .check import Outcome, run_case
from .driver import Driver
from .files import Case, UsageError, VectorFile, load

COMMITTED = Path(__file__).parents[1] / "data/v1"  # In a checkout, a link to testvectors/v1.
GENERATOR = Path("build/bin/looma-spec-vectors")
FAILURES_SHOWN = 5


def _seconds(text: str) -> float:
    seconds = float(text)
    if not 0 < seconds <= 86_400:
        raise argparse.ArgumentTypeError("must be over 0 and at most 86400")
    return seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(program=parser.prog)
    add = parser.add_argument
    add("driver", nargs="+", help="the driver and its arguments; put -- before it if one has a -")
    source = parser.add_mutually_exclusive_group().add_argument
    source(
        "--files",
        type=Path,
        action="append",
        metavar="PATH",
        help="a vector file or a folder of them; may be repeated (default: the package's own)",
    )
    source("--seed", help="make new vectors from this text, with the spec")
    source("--fresh", action="store_true", help="the same, from a random seed")
    add("--generator", type=Path, default=GENERATOR, help="the spec's (default: %(default)s)")
    add("--only", metavar="NAME[:ID]", help="run one file or one test, such as wots:3")
    add("--oracle", action="store_true", help="also send the answers of X.509 and ML-DSA")
    add("--no-skips", action="store_true", help="count an unsupported operation as a failure")
    add("--summary", action="store_true", help="print no line for each file")
    add("--timeout", type=_seconds, default=60, help="seconds for a reply (default: %(default)s)")


def generate(generator: Path, seed: str) -> list[VectorFile]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run([str(generator.absolute()), "generate", folder, seed], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise UsageError(
                f"cannot run the generator: {error}; run `make {GENERATOR}` or check --generator"
            ) from error
        return load([Path(folder)])


def _select(files: list[VectorFile], only: str) -> list[VectorFile]:
    name, _, number = only.partition(":")
    chosen = [
        replace(file, cases=[case for case in file.cases if number in ("", str(case.number))])
        for file in files
        if name in (file.path.stem, file.path.name)
    ]
    if not any(file.cases for file in chosen):
        names = ", ".join(file.path.stem for file in files)
        raise UsageError(f"--only {only} matches no test; the files are {names}")
    return chosen


def _repeat_command(args: argparse.Namespace, test: str) -> str:
    words = [*args.program.split(), "--only", test]
    words += [f"--files={path}" for path in args.files or []]
    words += [f"--seed={args.seed}"] * (args.seed is not None)
    words += [f"--generator={args.generator}"] * (args.generator != GENERATOR)
    words += ["--oracle"] * args.oracle + ["--no-skips"] * args.no_skips
    return shlex.join([*words, "--", *args.driver])


def _show_failure(args: argparse.Namespace, file: VectorFile, case: Case, detail: str) -> None:
    test = f"{file.path.stem}:{case.number}"
    flags = f" [{', '.join(case.flags)}]" if case.flags else ""
    print(f"FAIL {test} ({case.group}): {case.comment}{flags}")
    print(textwrap.indent(f"{detail}\nrepeat: {_repeat_command(args, test)}", "  "))


def _counts(results: Counter[str]) -> str:
    return f"{results['pass']} passed, {results['fail']} failed, {results['skip']} skipped"


def _check(args: argparse.Namespace, files: list[VectorFile], driver: Driver) -> Counter[str]:
    total: Counter[str] = Counter()
    for file in files:
        results: Counter[str] = Counter()
        unsupported = set()
        for case in file.cases:
            outcome = run_case(driver, case, oracle=args.oracle)
            if outcome.result == "skip":
                unsupported.add(outcome.detail)
                if args.no_skips:
                    outcome = Outcome("fail", f"`{outcome.detail}` is unsupported")
            results[outcome.result] += 1
            total[outcome.result] += 1
            if outcome.result == "fail" and (total["fail"] <= FAILURES_SHOWN or outcome.hung):
                _show_failure(args, file, case, outcome.detail)
            if outcome.hung:
                print("stopped: the other tests were not run")
                return total
        if not args.summary:
            note = f" (unsupported: {', '.join(sorted(unsupported))})" if unsupported else ""
            print(f"{file.path.name:<16}{_counts(results)}{note}")
    return total


def _run(args: argparse.Namespace) -> int:
    if args.fresh:
        args.seed = secrets.token_hex(8)
    if args.seed is None:
        files = load(args.files or [COMMITTED])
    else:
        print(f"seed: {args.seed}")
        files = generate(args.generator, args.seed)
    if args.only is not None:
        files = _select(files, args.only)

    driver = Driver(args.driver, args.timeout)
    try:
        total = _check(args, files, driver)
    finally:
        bad_ending = driver.close()
    print(_counts(total))
    if total["fail"] > FAILURES_SHOWN:
        print(f"only the first {FAILURES_SHOWN} failures are shown; choose others with --only")
    if bad_ending:
        print(f"FAIL at the end of its input, {bad_ending}")
    if total["skip"] == total.total():
        print("FAIL the driver supports none of these tests")
    return 0 if total["pass"] and not total["fail"] and not bad_ending else 1


def run(args: argparse.Namespace) -> int:
    """Returns 0 if a test passed and none failed, 1 otherwise, and 2 if nothing could be run."""
    try:
        return _run(args)
    except UsageError as error:
        print(f"looma-interop vectors: {error}", file=sys.stderr)
        return 2
