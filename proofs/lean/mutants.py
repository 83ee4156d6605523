"""Plants each fault of mutants.toml in a copy of the model, and requires its theorem to fail.

Run by `make lean-mutants`, after the model has been built, with lake's path as the argument.
"""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

SOURCES = Path("proofs/lean")
OUTPUT = Path("build/lean")
# The copy keeps both paths, because lakefile.toml finds one from the other.
COPY = Path("build/lean-mutant")
DECLARATION = re.compile(r"(?:@\[simp\] )?(theorem|def|instance|structure|inductive) (\S+)")
OUT_OF_RESOURCES = re.compile(r"excessive memory|deterministic\) timeout|maximum recursion")
UNPROVED = {
    "sorryAx": "set_option warningAsError false in\ntheorem planted : False := sorry\n",
    "Looma.assumed": "axiom assumed : False\ntheorem planted : False := assumed\n",
}


def build_with(file: str, old: str, new: str, target: str) -> str:
    """What lake prints for a copy with one replacement, or nothing if the copy builds."""
    shutil.rmtree(COPY, ignore_errors=True)
    for folder in (SOURCES, OUTPUT):
        shutil.copytree(folder, COPY / folder)
    path = COPY / SOURCES / "Looma" / f"{file}.lean"
    text = path.read_text(encoding="utf-8")
    if text.count(old) != 1:
        sys.exit(f"error: {old!r} must occur once in {file}.lean; update {SOURCES}/mutants.toml")
    path.write_text(text.replace(old, new), encoding="utf-8")
    command = [sys.argv[1], "--dir", str(COPY / SOURCES), "build", target]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, check=False)
    return run.stdout + run.stderr if run.returncode else ""


def refused_declarations(output: str) -> set[tuple[str, str]]:
    """The kind and name of each declaration in which Lean reports an error."""
    refused = set()
    for file, line in re.findall(r"^error: (\S+\.lean):(\d+):", output, re.MULTILINE):
        above = (COPY / SOURCES / file).read_text(encoding="utf-8").splitlines()[: int(line)]
        starts = [match for text in above if (match := DECLARATION.match(text))]
        refused.add((starts[-1][1], starts[-1][2]) if starts else ("import", file))
    return refused


def is_caught(fault: dict[str, str]) -> bool:
    """Whether the faulty model is still a program, and its theorem is refused on the merits."""
    output = build_with(fault["file"], fault["old"], fault["new"], f"Looma.{fault['proof']}")
    refused = refused_declarations(output)
    return (
        ("theorem", fault["theorem"]) in refused
        and all(kind == "theorem" for kind, _ in refused)
        and not OUT_OF_RESOURCES.search(output)
    )


def report(caught: bool, name: str, by: str) -> bool:
    print(f"  {'caught' if caught else 'MISSED'}  {name}: {by}", flush=True)
    return caught


def main() -> None:
    faults = tomllib.loads((SOURCES / "mutants.toml").read_text(encoding="utf-8"))["fault"]
    results = [report(is_caught(fault), fault["name"], fault["theorem"]) for fault in faults]
    for axiom, planted in UNPROVED.items():
        output = build_with("Encodings", "end Looma", f"{planted}end Looma", "Axioms")
        results.append(report(f"the axiom {axiom}" in output, f"a use of {axiom}", "Axioms.lean"))
    shutil.rmtree(COPY)
    print(f"Lean: {sum(results)} of {len(results)} planted faults caught")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
