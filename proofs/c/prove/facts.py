"""What the checks in joints.py need to know of a program, in a form that the cache can keep."""

import re
from pathlib import Path
from typing import TypedDict

from . import cache, code, stale
from .manifest import Proof
from .program import Node, Program
from .tools import Job

COMPARISONS = ("=", "notequal", "<", "<=", ">", ">=")
# With a conditional or an assembler, the compiler could see what CBMC does not.
UNSEEN = re.compile(
    r"^ *# *(?!ifndef LOOMA_CORE_\w+_H$)(?:if|el|pragma).*|\b_*asm_*\b *\w*\(", re.M
)
READERS = [Path(__file__).with_stem(name) for name in ("facts", "code", "stale", "program")]


class Function(TypedDict):
    file: str
    callees: list[str]
    inputs: list[str]  # the fields of its arguments that it or its callees read
    sees_addresses: bool


class Core(TypedDict):
    functions: dict[str, Function]
    objections: list[str]


class Stub(TypedDict):
    ignored: list[str]  # parameters
    fields: list[str]
    wholes: list[str]  # the structures that it compares whole, or by address
    callees: list[str]


class Linked(TypedDict):
    digest: str
    calls: list[list[str]]
    places: list[list[str]]  # the file and name of each function that runs
    stubs: dict[str, Stub]
    models: list[str]  # functions of the library that the harness defines itself
    given_null: list[str]  # functions under proof to which the harness passes a plain NULL
    objections: list[str]


def statics(program: Program) -> list[str]:
    ours = [name for name in program.symbols if code.in_core(program, name)]
    used = {*ours, *(symbol for name in ours for symbol in code.named(program, name))}
    return [
        f"the core has a mutable static, {name}: each proof would start from its first value"
        for name in sorted(used)
        if code.is_mutable_static(program, name)
    ]


def sees_address(node: Node) -> bool:
    """Apart from asking whether a suite was found."""
    kind = code.type_of(node).kind
    if node.kind not in COMPARISONS and (node.kind != "typecast" or kind in ("pointer", "empty")):
        return False
    types = [code.type_of(operand) for operand in node.operands]
    if types[0].kind != "pointer":
        return False
    is_suite = types[0].operands[0].text("#typedef") == "looma_params"
    return not (is_suite and node.kind in COMPARISONS and code.is_null(node.operands[1]))


def function_of(program: Program, name: str) -> Function:
    nodes = [n for each in code.closure(program, [name]) for n in code.expressions(program, each)]
    types = [code.type_of(parameter) for parameter in code.parameters(program, name)]
    given = [t for t in types if t.kind != "pointer" or code.is_constant(t.operands[0])]
    tags = code.structures(program, given)
    fields = {code.field_of(node) for node in nodes if node.kind == "member"}
    return {
        "file": Path(code.file_of(program, name)).name,
        "callees": sorted({code.plain(f) for _, f, _ in code.calls(program, name) if f}),
        "inputs": sorted(field for field in fields if field.rpartition(" ")[0] in tags),
        "sees_addresses": any(map(sees_address, nodes)),
    }


def core_of(job: Job, sources: Path) -> Core:
    """The whole core, linked with nothing else."""
    files = sorted((sources / "core").glob("*.[ch]"))
    headers = [sources / "hash/backend.h", Path("verified-c/include/looma.h")]

    def inspect() -> Core:
        linked = job.folder / "core.goto"
        options = ["-std=c11", "-DLOOMA_CBMC", f"-I{sources}", "-Iverified-c/include", "-o", linked]
        job.run("core", "goto-cc", *map(str, options), *(f for f in files if f.suffix == ".c"))
        program = Program(linked)
        ours = [name for name in program.bodies if code.in_core(program, name)]
        unseen = [
            f"{path.name} has `{found[0]}`, so the compiler may see what the proofs do not"
            for path in files
            if path.name != "contract.h"
            for found in UNSEEN.finditer(path.read_text())
        ]
        functions = {code.plain(name): function_of(program, name) for name in ours}
        return {"functions": functions, "objections": statics(program) + unseen}

    return cache.remember("core", cache.contents(*files, *headers, *READERS), inspect)


def stub_of(program: Program, name: str) -> Stub:
    parts = [part for part in (f"stub_{name}", f"reads_{name}") if part in program.bodies]
    ignored = [
        {
            p.text("#base_name")
            for p in code.parameters(program, part)
            if p.text("#identifier") not in code.named(program, part)
        }
        for part in parts
    ]
    functions = code.closure(program, parts)
    nodes = [node for each in functions for node in code.expressions(program, each)]
    compared = [
        code.type_of(node.operands[0])
        for node in nodes
        if node.kind == "=" and not code.is_null(node.operands[1])
    ]
    return {
        "ignored": sorted(set.intersection(*ignored)),
        "fields": sorted({code.field_of(node) for node in nodes if node.kind == "member"}),
        "wholes": sorted(code.structures(program, compared)),
        "callees": sorted(functions),
    }


def linked_of(job: Job, proof: Proof, path: Path, unwritten: dict[str, list[int]]) -> Linked:
    program = Program(path)
    log = code.plain(job.run("calls", "goto-instrument", "--reachable-call-graph", path))
    calls = sorted({*re.findall(r"^(\S+) -> (\S+)$", log, re.M)})
    running = code.closure(program, [proof.entry])
    ours = {name for name in running if code.in_core(program, name)}
    harness = {name for name in running if code.file_of(program, name).startswith("proofs/")}
    given_null = {
        callee
        for name in harness
        for _, callee, arguments in code.calls(program, name)
        if any(code.type_of(value).kind == "pointer" and code.is_null(value) for value in arguments)
    }
    # Only CBMC's graph follows a call through a constant table.
    reached = {*proof.functions} & {callee for _, callee in calls}
    placed = running | {name for name in program.bodies if code.plain(name) in reached}
    return {
        "digest": program.digest(),
        "calls": [list(call) for call in calls],
        "places": sorted([Path(code.file_of(program, f)).name, code.plain(f)] for f in placed),
        "stubs": {f: stub_of(program, f) for f in proof.stubs if f"stub_{f}" in running},
        "models": sorted(name for name in harness if name.startswith("looma_")),
        "given_null": sorted(given_null & {*proof.functions}),
        "objections": statics(program) + stale.stale_reads(program, ours, unwritten),
    }
