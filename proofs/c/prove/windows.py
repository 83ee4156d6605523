"""Guesses which of the harness's objects each memory access of the compiled spec falls in.

CBMC must otherwise let an address that is not a constant point anywhere, the spec's stack included,
and the formula grows a hundredfold. The guess is not trusted: common/wasm.h asserts it.
"""

import re

EXPORT = re.compile(r'extern "C" fn (\w+)\((.*?)\)', re.S)
DEFINITION = re.compile(r"^\w+ w2c_spec_(\w+)_0\(.*\{$")
ASSIGNMENT = re.compile(r"^\s*(var_\w+) ([-+|]?=) (.*);$")
LOAD = re.compile(r"_load\w*\(&instance->w2c_memory, \(u64\)\((var_\w+)\)")
STORE = re.compile(r"(?:_store\w*|memory_fill)\(&instance->w2c_memory, (?:\(u64\)\()?(var_\w+)")
COPY = re.compile(r"memory_copy\(.*w2c_memory, (var_\w+), (var_\w+),")


def pointer_parameters(bridge: str) -> dict[str, list[int]]:
    return {
        name: [at for at, parameter in enumerate(parameters.split(",")) if "*" in parameter]
        for name, parameters in EXPORT.findall(bridge)
    }


def guesses(line: str, origin: dict[str, str]) -> list[tuple[str, str]]:
    """The variables of wasm.h to set around this line, and their values."""
    accesses = [("wasm_read_guess", found[1]) for found in LOAD.finditer(line)]
    accesses += [("wasm_write_guess", found[1]) for found in STORE.finditer(line)]
    if found := COPY.search(line):
        accesses += [("wasm_write_guess", found[1]), ("wasm_read_guess", found[2])]
    return [(guess, origin[address]) for guess, address in accesses if address in origin]


def follow(line: str, origin: dict[str, str]) -> None:
    """An address keeps its origin when it is copied or moved by an offset. Jumps are ignored."""
    if found := ASSIGNMENT.match(line):
        target, operator, value = found.groups()
        if operator == "=":
            kept = origin.get(value)
        elif operator == "-=":
            kept = None if value in origin else origin.get(target)
        else:
            kept = origin.get(target) or origin.get(value)
        origin.pop(target, None)
        if kept:
            origin[target] = kept


def annotate(compiled: str, bridge: str) -> str:
    pointers = pointer_parameters(bridge)
    origin: dict[str, str] = {}
    lines = []
    for line in re.sub(r", \n +", ", ", compiled).splitlines():
        wanted = guesses(line, origin)
        lines += [f"  {guess} = {window};" for guess, window in wanted]
        lines += [line]
        lines += [f"  {guess} = 0;" for guess, _ in wanted]
        follow(line, origin)
        if found := DEFINITION.match(line):
            origin = {f"var_p{at}": f"window_{at}" for at in pointers.get(found[1], [])}
            lines += [f"  const u32 {w} = WASM_WINDOW_OF({p});" for p, w in origin.items()]
        elif line == "}":
            origin = {}
    return "\n".join(lines) + "\n"
