"""Checks that whatever stands for a callee in one proof has another proof behind it."""

from collections.abc import Iterator
from dataclasses import dataclass

from .facts import Core, Linked
from .manifest import Proof
from .terms import FILE, definitions

# What no proof here stands behind. docs/soundness.md lists them as trusted.
C_LIBRARY = {"memcpy", "memset", "memcmp"}
WEBASSEMBLY = {"spec_copy", "spec_fill", "spec_compare", "spec_load8", "spec_writes"}
WITHOUT_EFFECT = {"looma_prefetch", "looma_scrub_stack"}
KERNELS = {"looma_compress", "looma_compress_lanes"}
TRUSTED = C_LIBRARY | WEBASSEMBLY | WITHOUT_EFFECT | KERNELS
RESULTS = ("equal", "property")


@dataclass
class Joints:
    proofs: list[Proof]
    core: Core

    def contract_proofs(self, callee: str) -> list[Proof]:
        return [proof for proof in self.proofs if proof.enforce == callee]

    def result_proofs(self, callee: str) -> list[Proof]:
        return [p for p in self.proofs if callee in p.functions and p.claim in RESULTS]

    def fits(self, callee: str) -> list[Proof]:
        return [p for p in self.proofs if callee in p.functions and p.claim == "fit"]

    def has_terms(self, callee: str) -> bool:
        """Beside a contract. A static helper has only terms."""
        return f"promises_{callee}" in definitions() and bool(self.contract_proofs(callee))

    def behind(self, proof: Proof, callee: str) -> list[Proof]:
        """The proofs from which what `proof` takes for `callee` follows."""
        if proof.claim == "safe" or callee in proof.replace:
            named = [p for p in self.proofs if callee in p.functions and p.claim == "safe"]
            return self.contract_proofs(callee) or named or self.result_proofs(callee)
        return self.result_proofs(callee)

    def rests_on(self, proof: Proof) -> list[Proof]:
        found: dict[str, Proof] = {}
        pending = [proof]
        while pending:
            user = pending.pop()
            for callee in {*user.stubs, *user.replace} - TRUSTED - {*user.induction}:
                new = [p for p in self.behind(user, callee) if p.name not in found]
                found |= {p.name: p for p in new}
                pending += new
        return list(found.values())

    def purity(self) -> Iterator[str]:
        yield from self.core["objections"]
        for name, files in definitions().items():
            kind, _, callee = name.partition("_")
            is_fitted = kind == "stub" and self.has_terms(callee) and self.fits(callee)
            if len(files) > 1 and (is_fitted or kind in ("covers", "promises")):
                yield f"{name} must be one text for both sides, but is in {[*map(str, files)]}"
        functions = self.core["functions"]
        allowed = {*functions, *C_LIBRARY, *WITHOUT_EFFECT, *KERNELS}
        for name, function in functions.items():
            for callee in sorted({*function["callees"]} - allowed):
                if not callee.startswith("__atomic_"):
                    yield f"{name} calls {callee}, which is outside the core"

    def objections(self, proof: Proof, linked: Linked, contracts: set[str]) -> Iterator[str]:
        """`contracts` names the stubs that were generated from one, or wrapped in one."""
        yield from linked["objections"]
        called = {callee for _, callee in linked["calls"]}
        run = called - {*proof.replace}
        run |= {f for other in self.proofs if other.name == proof.step_of for f in other.functions}
        if proof.claim != "fit" and (missing := {*proof.functions} - run):
            yield f"the harness never runs {sorted(missing)}"
        for name in linked["given_null"]:
            if name in self.core["functions"]:
                yield f"{name} is proved for a NULL argument, and its callers pass others"
        if proof in self.rests_on(proof):
            yield "it rests on itself; if that is an induction, name the callee in `induction`"
        for callee in sorted({*proof.stubs} & KERNELS):
            if (stub := linked["stubs"].get(callee)) and f"covers_{callee}" not in stub["callees"]:
                yield f"the stub of {callee} must check covers_{callee}"
            if not self.fits(callee) or not self.result_proofs(callee):
                yield f"no proof fits the stub of {callee} to the kernels' proofs"
        for callee in sorted({*proof.stubs, *proof.replace, *linked["models"]} - TRUSTED):
            by_contract = callee in contracts or callee in proof.replace
            if by_contract and not self.contract_proofs(callee):
                yield f"no proof enforces the contract of {callee}"
            elif not self.behind(proof, callee):
                yield f"no proof stands behind the stub of {callee}"
            elif callee in self.core["functions"]:
                yield from self.misfits(proof, linked, callee, by_contract)

    def misfits(self, proof: Proof, linked: Linked, callee: str, contract: bool) -> Iterator[str]:
        for other in self.behind(proof, callee):
            if "N" in other.cases:
                yield f"{other.name} is proved for some n; its callers need `each_suite`"
        if callee in linked["models"]:
            yield f"the harness defines {callee} itself; name it in `stubs`"
        if (stub := linked["stubs"].get(callee)) is None:
            return
        function = self.core["functions"][callee]
        if self.has_terms(callee) and not (self.fits(callee) or self.is_counted(proof, callee)):
            yield f"no proof fits the stub of {callee} to its terms; drop the stub, or add one"
        for parameter in stub["ignored"]:
            yield f"the stub of {callee} ignores its argument `{parameter}`"
        for field in function["inputs"]:
            tag, _, name = field.rpartition(" ")
            if field not in stub["fields"] and tag not in stub["wholes"]:
                yield f"{callee} reads the field `{name}`, which its stub ignores"
        if function["sees_addresses"]:
            yield f"{callee} depends on where its arguments lie, and its stub does not"
        if not contract and not {*terms(callee)} <= {*stub["callees"]}:
            yield f"{callee} has no contract, so its stub must use {' and '.join(terms(callee))}"

    def is_counted(self, proof: Proof, callee: str) -> bool:
        """Whether the stub only follows the calls, and the induction's step has their results."""
        return any(p.step_of == proof.name and callee in p.stubs for p in self.proofs)

    def unkept(self, proof: Proof, linked: Linked) -> Iterator[str]:
        """A function's proof must be of the very terms that its stubs use."""
        called = {callee for _, callee in linked["calls"]}
        generated = {name for file, name in linked["places"] if file == FILE}
        for name in sorted({*proof.functions} & {*self.core["functions"]}):
            stubbed = any(name in other.stubs for other in self.proofs)
            if stubbed and not self.contract_proofs(name) and not {*terms(name)} <= called:
                yield f"{name} has no contract, so its proof must use {' and '.join(terms(name))}"
            if self.has_terms(name) and proof.claim != "safe":
                steps = ["draw", "compare"] if proof.claim == "fit" else ["draw", "run", "check"]
                for step in (f"{step}_{name}" for step in steps):
                    if step not in generated:
                        yield f"{name} has terms, so its proof must call {step} of {FILE}"


def terms(helper: str) -> list[str]:
    """The precondition and the postcondition, which a helper's proof and its stubs share."""
    return [f"covers_{helper}", f"promises_{helper}"]
