"""Measures the kit: makes one-token changes to two implementations, and sees which pass it."""

import argparse
import hashlib
import json
import os
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from judge import COMPARE, UNFIT, VECTORS, Judge
from search import SURVIVED, Search
from sites import Mutant, mutants_of
from subjects import C, Python, copy_checkout

_LANGUAGES: dict[str, type[Python] | type[C]] = {"python": Python, "c": C}
_SURVIVORS = Path(__file__).with_name("survivors.toml")


def reasons() -> dict[str, str]:
    groups = tomllib.loads(_SURVIVORS.read_text())["survivors"]
    return {name: group["reason"] for group in groups for name in group["mutants"]}


def _report(language: str, chosen: list[Mutant], total: int, results: dict[str, str]) -> bool:
    listed = reasons()
    survivors = [mutant for mutant in chosen if results[mutant.name] == SURVIVED]
    for it in sorted(survivors, key=lambda it: (it.path, it.start)):
        print(f"{it.name}\n    line {it.line}: {listed.get(it.name, 'NO REASON IS LISTED')}")
    counts = Counter(results[mutant.name] for mutant in chosen)
    by_cases = len(chosen) - sum(counts[it] for it in (VECTORS, COMPARE, SURVIVED, UNFIT))
    print(
        f"{language}: of {len(chosen)} mutants out of {total}, the vectors caught"
        f" {counts[VECTORS]}, the cases {by_cases} and compare {counts[COMPARE]};"
        f" {counts[UNFIT]} did not build, and {len(survivors)} survived"
    )
    kinds = Counter(listed.get(it.name, "No reason").partition(":")[0] for it in survivors)
    print("   ", ", ".join(f"{kind.lower()}: {count}" for kind, count in kinds.most_common()))
    return all(mutant.name in listed for mutant in survivors)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", required=True, help="chooses the order of the mutants")
    add("--count", type=int, required=True, help="how many of each language to try")
    add("--language", choices=_LANGUAGES, action="append")
    add("--resume", action="store_true", help="try only what is new, or survived for no reason")
    add("--out", type=Path, default=Path("build/mutation"))
    return parser.parse_args()


def main() -> int:
    args = _arguments()
    # The one back end that every machine has, so that the same lines of the core run everywhere.
    os.environ["LOOMA_BACKEND"] = "hacl"
    tree, log = args.out / "tree", args.out / "results.jsonl"
    copy_checkout(tree)
    if not (args.resume and log.exists()):
        log.write_text("")
    results: dict[str, str] = dict(map(json.loads, log.read_text().splitlines()))
    explained = True
    for language in args.language or _LANGUAGES:
        subject = _LANGUAGES[language]
        mutants = [it for path in subject.FILES for it in mutants_of(path)]
        mutants.sort(key=lambda it: hashlib.sha256(f"{args.seed} {it.name}".encode()).digest())
        chosen = mutants[: args.count]
        fresh = [it for it in chosen if it.name not in results]
        survivors = [it for it in chosen if results.get(it.name) == SURVIVED]
        survivors = [it for it in survivors if it.name not in reasons()]
        with tempfile.TemporaryDirectory() as folder:
            search = Search(Judge(subject, tree, Path(folder)))
            for mutant, verdict in search.verdicts(fresh, survivors, reasons()):
                results[mutant.name] = verdict
                print(f"{mutant.name}\n    {verdict}", file=sys.stderr, flush=True)
                with log.open("a") as file:
                    print(json.dumps([mutant.name, verdict]), file=file)
        explained &= _report(language, chosen, len(mutants), results)
    return 0 if explained else 1


if __name__ == "__main__":
    sys.exit(main())
