"""Says of each joint how a machine ties its stub to the callee's proof."""

from collections import defaultdict

from .check import Evidence
from .joints import KERNELS, TRUSTED, Joints, terms
from .tools import ToolError

CONTRACT = "Generated from the callee's contract"
TERMS = "Generated from the terms that the callee's proof checks"
FIT = "Written by hand, and proved to follow from the callee's terms"
SHARED = "Written by hand, and the callee's proof runs the same text"
ORACLE = "Oracle inside a generated stub: checked to look at every input"
KINDS = [CONTRACT, TERMS, FIT, SHARED, ORACLE]


def called(each: Evidence) -> set[str]:
    return {callee for _, callee in each.linked["calls"]}


def kind_of(user: Evidence, callee: str, evidence: list[Evidence], joints: Joints) -> str:
    proof = user.run.proof
    by_hand = callee in user.linked["stubs"]
    if callee in proof.replace or not (by_hand or callee in KERNELS):
        return TERMS if f"promises_{callee}" in called(user) else CONTRACT
    if joints.is_counted(proof, callee):
        return TERMS
    if joints.fits(callee):
        return FIT
    own = [called(each) for each in evidence if each.run.proof in joints.behind(proof, callee)]
    shared = {*terms(callee)} if {*terms(callee)} <= called(user) else {f"stub_{callee}"}
    if own and all(shared <= each for each in own):
        return SHARED
    if joints.contract_proofs(callee):
        return ORACLE
    raise ToolError(
        f"nothing ties the stub of {callee} in {proof.name} to that function's proof; "
        f"both must use {' and '.join(terms(callee))}"
    )


def backing(evidence: list[Evidence], joints: Joints) -> dict[str, set[tuple[str, str]]]:
    """The proof and the callee of each joint, by its kind."""
    found = defaultdict(set)
    for each in evidence:
        proof = each.run.proof
        for callee in {*proof.stubs, *proof.replace} - (TRUSTED - KERNELS):
            found[kind_of(each, callee, evidence, joints)].add((proof.name, callee))
    return {kind: found[kind] for kind in KINDS}
