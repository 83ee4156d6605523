"""Turns a callee's contract into the C that stands for it. common/joint.h has the macros."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .manifest import Proof
from .tools import ToolError

CLAUSE = re.compile(r"\s*__CPROVER_(requires|ensures|assigns)\s*\(")
RANGE = re.compile(r"__CPROVER_object_upto\s*\(")
# Its output may be one of its inputs, and parent.equal covers that.
IN_PLACE = {"looma_parent"}


@dataclass
class Contract:
    name: str
    result: str
    parameters: list[str]
    clauses: dict[str, list[str]] = field(default_factory=dict)

    def names(self) -> list[str]:
        return [re.findall(r"\w+", parameter)[-1] for parameter in self.parameters]

    def pointers(self) -> list[str]:
        return [
            name for name, each in zip(self.names(), self.parameters, strict=True) if "*" in each
        ]

    def requires(self) -> str:
        return " && ".join(f"({clause})" for clause in self.clauses.get("requires", [])) or "true"

    def written(self) -> Iterator[tuple[str, str]]:
        """The pointer and the size of each range that the function may write."""
        for clause in self.clauses.get("assigns", []):
            if not (found := RANGE.match(clause)):
                raise ToolError(f"{self.name} assigns {clause}, which is not a range of bytes")
            pointer, size = inside(clause, found.end())[0]
            yield pointer, size

    def pointee(self, pointer: str) -> str:
        declaration = self.parameters[self.names().index(pointer)]
        return declaration[: declaration.index("*")].strip()


def inside(text: str, start: int) -> tuple[list[str], int]:
    """The arguments of the bracket that opens before `start`, and the position after its end."""
    parts, depth, begin = [], 0, start
    for at in range(start, len(text)):
        depth += (text[at] in "({") - (text[at] in ")}")
        if depth < 0 or (depth == 0 and text[at] == ","):
            parts.append(" ".join(text[begin:at].split()))
            begin = at + 1
        if depth < 0:
            return parts, at + 1
    raise ToolError("a bracket is never closed")


def find(text: str, name: str) -> Contract | None:
    """In preprocessed C."""
    for found in re.finditer(rf"^(\w[\w *]*?) ?\b{name}\(", text, re.M):
        parameters, at = inside(text, found.end())
        contract = Contract(name, found[1], parameters)
        while clause := CLAUSE.match(text, at):
            parts, at = inside(text, clause.end())
            contract.clauses.setdefault(clause[1], []).extend(parts)
        if contract.clauses:
            return contract
    return None


def defines(text: str, name: str) -> bool:
    return re.search(rf"^\w[\w *]*\b{name}\([^;{{]*\{{", text, re.M) is not None


def any_of(text: str, type_name: str) -> str:
    """CBMC cannot follow a pointer that it made up, so a harness may say how to make a value."""
    maker = "any_" + type_name.removeprefix("looma_")
    return f"{maker}()" if re.search(rf"\b{type_name} {maker}\(void\)", text) else ""


def overwrite(text: str, contract: Contract) -> Iterator[str]:
    for pointer, size in contract.written():
        if size.replace(" ", "") != f"sizeof*{pointer}":
            yield f"overwrite_bytes({pointer}, {size});"
        elif value := any_of(text, contract.pointee(pointer)):
            yield f"*{pointer} = {value};"
        else:
            yield f"{{ {contract.pointee(pointer)} any; *{pointer} = any; }}"


def apart(contract: Contract) -> Iterator[str]:
    """contract.h's rule, by whole objects: what a function writes is apart from what it reads."""
    pointers = [
        name if "*" in declaration else f"{name}.data"
        for name, declaration in zip(contract.names(), contract.parameters, strict=True)
        if "*" in declaration or declaration.startswith("looma_span")
    ]
    for written, _ in contract.written():
        for other in pointers:
            if other != written.split()[0] and contract.name not in IN_PLACE:
                same = f"__CPROVER_same_object({written}, {other})"
                yield f'CHECK(!{same}, "{written} is not {other}");'


def any_result(contract: Contract) -> Iterator[str]:
    pointee, star, _ = contract.result.partition("*")
    if star:
        yield f"{contract.result} result = nondet_bool() ? ANY({pointee}) : NULL;"
    elif pointee != "void":
        yield f"{contract.result} result;"
    for clause in contract.clauses.get("ensures", []):
        yield f"ASSUME({clause.replace('__CPROVER_return_value', 'result')});"
    yield "return;" if contract.result == "void" else "return result;"


def joint(text: str, proof: Proof, contract: Contract) -> str:
    """Checks the preconditions, and makes all that the callee may write arbitrary. Its terms, or
    the harness's `stub_f`, then say what else is known. With neither, the postconditions do."""
    name, arguments = contract.name, ", ".join(contract.names())
    has_terms = defines(text, f"promises_{name}")
    lines = [f'CHECK({contract.requires()}, "{name} gets what it requires");', *apart(contract)]
    if has_terms:
        lines.append(f'CHECK(covers_{name}({arguments}), "the proof of {name} covers the call");')
    if defines(text, f"reads_{name}"):
        lines.append(f"reads_{name}({arguments});")
    if name not in proof.unwritten:
        lines += overwrite(text, contract)
    elif has_terms:
        lines += [f"forget({pointer}, {size});" for pointer, size in contract.written()]
    if has_terms:
        lines += [f"ASSUME(promises_{name}({arguments}));", *any_result(contract)]
    elif defines(text, f"stub_{name}"):
        lines.append(f"{'' if contract.result == 'void' else 'return '}stub_{name}({arguments});")
    else:
        lines += any_result(contract)
    body = "".join(f"  {line}\n" for line in lines)
    return f"{contract.result} joint_{name}({', '.join(contract.parameters)}) {{\n{body}}}\n"
