"""TABLES.md and the generated parts of docs/soundness.md, made from the proofs' own programs."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .backing import backing
from .check import Evidence
from .facts import Linked
from .joints import KERNELS, TRUSTED, Joints
from .manifest import HOME, SOURCES, Proof

PAGE = Path("docs/soundness.md")
TABLES = HOME / "TABLES.md"
# clang-format starts a definition, and nothing else with a body and a parameter list, at column 0.
DEFINITION = re.compile(
    r"^(?:__attribute__\S+ )?(?!typedef|_Static_assert)(\w[^;{}=#]*?)\b(\w+)\([^;{}]*\)\s*\{", re.M
)
NOISE = re.compile(r"/\*.*?\*/|//[^\n]*|^#(?:\\\n|[^\n])*", re.S | re.M)

Place = tuple[str, str]  # a file and a function in it


def functions_in(folder: str) -> dict[Place, bool]:
    """The file and name of each function, and whether it is static."""
    return {
        (path.name, name): "static" in before.split() or not name.startswith("looma_")
        for path in sorted((SOURCES / folder).glob("*.[ch]"))
        for before, name in DEFINITION.findall(NOISE.sub("", path.read_text()))
    }


def covered(proof: Proof, linked: Linked, helpers: set[str]) -> set[Place]:
    """The functions that the proof names, and the static helpers that those call."""
    found = set(proof.functions)
    inlined = helpers - set(proof.replace)
    while new := {b for a, b in linked["calls"] if a in found and b in inlined} - found:
        found |= new
    return {(file, name) for file, name in linked["places"] if name in found}


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted({*names}))


def markdown(*rows: list[str]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def fill(page: str, section: str, table: str) -> str:
    start, end = f"<!-- generated: {section} -->\n", "<!-- end -->"
    before, after = page.split(start)
    return f"{before}{start}{table}\n{after[after.index(end) :]}"


class Report:
    def __init__(self, evidence: list[Evidence], joints: Joints) -> None:
        self.evidence, self.joints = evidence, joints
        self.core, self.hash = functions_in("core"), functions_in("hash")
        helpers = {name for (_, name), static in (self.core | self.hash).items() if static}
        self.proofs_of: dict[Place, list[Proof]] = defaultdict(list)
        self.runs_of: dict[Place, list[Evidence]] = defaultdict(list)
        for each in evidence:
            proof = each.run.proof
            for place in covered(proof, each.linked, helpers):
                self.proofs_of[place].append(proof)
                self.runs_of[place].append(each)
            if proof.step_of:
                self.proofs_of[
                    joints.core["functions"][proof.functions[0]]["file"], proof.functions[0]
                ].append(proof)
        self.headlines = [proof for proof in joints.proofs if proof.headline]

    def objections(self) -> list[str]:
        return [
            f"no proof of safety for {name} ({file}); add one in proofs/c"
            for file, name in self.core
            if not any(proof.safety_checks for proof in self.proofs_of[file, name])
        ]

    def claims(self, place: Place) -> set[str]:
        return {proof.claim for proof in self.proofs_of[place]}

    def standing(self, place: Place) -> str:
        if not (proofs := self.proofs_of[place]):
            return "tested only"
        named = [proof for proof in proofs if place[1] in proof.functions]
        status = ["equal to the spec"] if "equal" in self.claims(place) else []
        status += sorted({proof.statement for proof in proofs if proof.claim == "property"})
        inside = ", inside its callers" if all(proof.claim == "safe" for proof in named) else ""
        return "; ".join(status) + inside if status else "safe only"

    def totals(self) -> str:
        equal = [place for place in self.core if "equal" in self.claims(place)]
        stated = [p for p in self.core if p not in equal and "property" in self.claims(p)]
        kernels = [place for place in self.hash if self.proofs_of[place]]
        proofs = self.joints.proofs
        stubs = {name for proof in proofs for name in proof.stubs} & (TRUSTED - KERNELS)
        return markdown(
            ["what", "total"],
            ["Functions in the core, all proved safe", f"{len(self.core)}"],
            ["Of those, equal to the spec", f"{len(equal)}"],
            ["With a stated property instead", f"{len(stated)}"],
            ["With neither", f"{len(self.core) - len(equal) - len(stated)}"],
            ["Functions in `src/hash` under proof", f"{len(kernels)} of {len(self.hash)}"],
            ["Proofs, and their runs of CBMC", f"{len(proofs)}, {len(self.evidence)}"],
            ["Proofs that bound their input", f"{sum(bool(proof.bound) for proof in proofs)}"],
            ["Headline functions, all reached from the public API", f"{len(self.headlines)}"],
            ["Stubs that are trusted models, such as `memcpy`'s", f"{len(stubs)}"],
        )

    def reach(self, shipped: set[str]) -> str:
        stubs = {name for proof in self.joints.proofs for name in proof.stubs}
        return markdown(
            ["what", "functions"],
            ["Headline functions", quoted(proof.functions[0] for proof in self.headlines)],
            ["In the core, but not reached", quoted({name for _, name in self.core} - shipped)],
            ["Trusted models", quoted(stubs & (TRUSTED - KERNELS))],
        )

    def bounds(self) -> str:
        bounded: dict[str, list[Proof]] = defaultdict(list)
        for proof in self.joints.proofs:
            bounded[proof.bound].append(proof)
        rows = []
        for bound in sorted({*bounded} - {""}):
            heirs = [
                proof.functions[0]
                for proof in self.headlines
                if any(p.bound == bound for p in [proof, *self.joints.rests_on(proof)])
            ]
            rows.append([bound, quoted(proof.name for proof in bounded[bound]), quoted(heirs)])
        return markdown(["bound", "in", "so also for"], *rows)

    def functions(self, found: Iterable[Place]) -> str:
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for file, name in found:
            groups[file, self.standing((file, name))].append(name)
        rows = [[file, quoted(names), standing] for (file, standing), names in groups.items()]
        return markdown(["file", "functions", "proved"], *rows)

    def update(self, shipped: set[str], mutations: str, rewrite: bool) -> None:
        if found := self.objections():
            sys.exit("\n".join(f"error: {objection}" for objection in found))
        joints = backing(self.evidence, self.joints)
        counts = [[kind, str(len(found))] for kind, found in joints.items()]
        callees = [[kind, quoted(f for _, f in found)] for kind, found in joints.items() if found]
        pages = {
            PAGE: {
                "totals": self.totals(),
                "joints": markdown(["the stub is", "joints"], *counts),
                "mutations": mutations,
            },
            TABLES: {
                "reach": self.reach(shipped),
                "joints": markdown(["the stub is", "callees"], *callees),
                "bounds": self.bounds(),
                "core": self.functions(self.core),
                "hash": self.functions(self.hash),
            },
        }
        for path, tables in pages.items():
            fresh = page = path.read_text()
            for section, table in tables.items():
                fresh = fill(fresh, section, table)
            if rewrite:
                path.write_text(fresh)
            elif fresh != page:
                sys.exit(
                    f"error: {path} does not say what was just proved; run make soundness-table"
                )
