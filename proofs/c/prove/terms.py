"""The callee's side of a joint, generated from its contract. common/terms.h explains it."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from . import contracts
from .contracts import Contract, inside
from .manifest import HOME, Run
from .tools import Job, ToolError

FILE = "calls.inc"
WANTED = re.compile(r"\b(draw|run|check|compare)_(looma_\w+)\(")
ACCESS = re.compile(r"__CPROVER_[rw]_ok\s*\(")
DEFINED = re.compile(r"^\w[\w *]*\b((?:stub|covers|reads|promises)_\w+)\([^;{]*\{", re.M)


@cache
def definitions() -> dict[str, list[Path]]:
    """The files that define each stub, precondition and postcondition."""
    found: dict[str, list[Path]] = {}
    for path in sorted(HOME.glob("*/*.[ch]")):
        for name in DEFINED.findall(path.read_text()):
            found.setdefault(name, []).append(path)
    return found


def conjuncts(clause: str) -> list[str]:
    while clause.startswith("(") and inside(clause, 1)[1] == len(clause):
        clause = clause[1:-1].strip()
    outer = clause
    while found := re.search(r"\([^()]*\)", outer):
        outer = outer.replace(found[0], "_" * len(found[0]))
    left, joined, _ = outer.partition("&&")
    if not joined or "||" in outer or "?" in outer:
        return [clause]
    return conjuncts(clause[: len(left)].strip()) + conjuncts(clause[len(left) + 2 :].strip())


def extents(contract: Contract) -> dict[str, str]:
    """The size that the contract asks of each pointer to bytes."""
    text = contract.requires()
    sizes = dict(inside(text, found.end())[0] for found in ACCESS.finditer(text))
    return {p: sizes[p] for p in contract.pointers() if "uint8_t" in contract.pointee(p)}


def draw(contract: Contract, harness: str) -> Iterator[str]:
    """Every number that the contract allows. The harness only provides the objects."""
    name, pointers, sizes = contract.name, contract.pointers(), extents(contract)
    declared = dict(zip(contract.names(), contract.parameters, strict=True))
    yield f"typedef struct {{ {'; '.join(contract.parameters)}; }} call_{name};"
    yield f"static call_{name} draw_{name}(void) {{"
    yield from (f"  {declared[number]};" for number in declared if number not in pointers)
    for clause in conjuncts(contract.requires()):
        if not {*re.findall(r"\w+", clause)} & {*pointers}:
            yield f"  ASSUME({clause});"
    for pointer in sorted(pointers, key=lambda each: each in sizes):
        own = f"{name.removeprefix('looma_')}_{pointer}"
        if pointer not in sizes:
            yield f"  {declared[pointer]} = given_{pointer}();"
        else:
            maker = own if contracts.defines(harness, own) else "ANY_BYTES"
            yield f"  {declared[pointer]} = {maker}({sizes[pointer]});"
    yield f'  CHECK({contract.requires()}, "the objects are as {name} requires");'
    yield f"  return (call_{name}){{{', '.join(declared)}}};\n}}"


def fields(contract: Contract, call: str) -> str:
    return ", ".join(f"{call}{name}" for name in contract.names())


def run(contract: Contract) -> Iterator[str]:
    """By address: a structure among the arguments makes Z3 choose a far slower tactic."""
    name, arguments = contract.name, fields(contract, "call->")
    yield f"static void run_{name}(const call_{name} *call) {{"
    yield f'  CHECK(covers_{name}({arguments}), "the call is within the terms");'
    if f"reads_{name}" in definitions():
        yield f"  reads_{name}({arguments});"
    yield f"  {name}({arguments});\n}}"


def check(contract: Contract) -> Iterator[str]:
    name = contract.name
    yield f"static void check_{name}(const call_{name} *call) {{"
    yield f'  CHECK(promises_{name}({fields(contract, "call->")}), "{name} keeps its promise");\n}}'


def compare(contract: Contract) -> Iterator[str]:
    """An oracle gets one call from the C, and the terms give the spec another. If it accepts both,
    they must agree in all that the contract lets the function read."""
    name, sizes = contract.name, extents(contract)
    written = [pointer for pointer, _ in contract.written()]
    yield f"static bool compare_{name}(call_{name} ours, call_{name} theirs) {{"
    yield from (f"  theirs.{pointer} = ours.{pointer};" for pointer in written)
    yield f"  stub_{name}({fields(contract, 'ours.')});"
    yield f"  const bool kept = promises_{name}({fields(contract, 'theirs.')});"
    for declaration, each in zip(contract.parameters, contract.names(), strict=True):
        yield f"  {declaration} = ours.{each};"
    for each in contract.names():
        same = f"{each} == theirs.{each}"
        if each in sizes:
            same = f"SAME_BYTES({each}, theirs.{each}, {sizes[each]})"
        elif each in contract.pointers():
            same = f"same_{each}({each}, theirs.{each})"
        if each not in written:
            yield f'  CHECK({same}, "the oracle holds both sides to one `{each}`");'
    yield "  return kept;\n}"


def write(job: Job, of: Run, sources: Path) -> None:
    """Leaves the functions that the harness asks for in the job's folder."""
    harness = (of.proof.folder / of.proof.harness).read_text()
    if FILE not in harness:
        return
    headers = [sources / "core" / f"{name}.h" for name in ("digits", "lanes", "merkle", "wots")]
    options = ["-std=c11", "-DLOOMA_CBMC", f"-I{sources}", "-Iverified-c/include"]
    text = job.run("contracts", "goto-cc", "-E", "-P", *options, "-x", "c", *headers)
    lines: list[str] = []
    for step, name in dict.fromkeys(WANTED.findall(harness)):
        if (contract := contracts.find(text, name)) is None:
            raise ToolError(f"{name} has no contract in {', '.join(h.name for h in headers)}")
        steps = {"run": run, "check": check, "compare": compare}
        lines += draw(contract, harness) if step == "draw" else steps[step](contract)
    (job.folder / FILE).write_text("\n".join([*lines, ""]))
