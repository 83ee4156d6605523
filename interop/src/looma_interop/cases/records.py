"""The subject is offered a bad key record. It must refuse it, and then the batch's hits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from looma_interop.cases.duel import EVERY_WAY, INDEX, ONE_ROLE, Duel, Scripts, flip, validity
from looma_interop.cases.lifetimes import WRAPS
from looma_interop.peer.batch import Batch
from looma_interop.peer.header import MAX_HEIGHT
from looma_interop.peer.rules import Rule
from looma_interop.peer.signature import Type
from looma_interop.peer.verifier import MAX_LIFETIME
from looma_interop.runner.pki import OTHER_OWNER, UNTRUSTED

SCRIPTS = Scripts("record", EVERY_WAY)

# Makes a batch, and the bad record that would make its hits verify.
Forge = Callable[[Duel], tuple[Batch, bytes]]


def _refused(name: str, rule: Rule, ways: tuple[str, ...] = EVERY_WAY) -> Callable[[Forge], Forge]:
    def register(forge: Forge) -> Forge:
        @SCRIPTS.add(name, rule, only=ways)
        def _(duel: Duel) -> None:
            batch, record = forge(duel)
            duel.scene.cache(duel.role, record, "refused")
            duel.under(Rule.V4_CACHED)
            duel.sign_from(batch, Type.HIT)
            duel.expect_verdict(Rule.V4_CACHED)

        return forge

    return register


@_refused("leaves-do-not-rebuild-the-root", Rule.RECORD_LEAVES)
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    forged = batch.with_header(root=flip(batch.header.root))
    return forged, forged.record.encode()


@_refused("last-leaf-of-a-full-tree-altered", Rule.RECORD_LEAVES, ONE_ROLE)
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = Batch.generate(duel.runner.credential, duel.subject.suite, MAX_HEIGHT, only=INDEX)
    return batch, replace(batch.record, leaves=flip(batch.tree.leaves)).encode()


@_refused("altered-sig-lt", Rule.RECORD_SIG_LT)
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    return batch, replace(batch.record, sig_lt=flip(batch.sig_lt, 0)).encode()


@_refused("sig-lt-of-a-cached-batch", Rule.RECORD_SIG_LT, ONE_ROLE)
def _(duel: Duel) -> tuple[Batch, bytes]:
    duel.cache(cached := duel.batch())
    batch = duel.batch()
    return batch, replace(batch.record, sig_lt=cached.sig_lt).encode()


@_refused("signed-by-another-owner", Rule.RECORD_OWNER)
def _(duel: Duel) -> tuple[Batch, bytes]:
    victim = duel.runner.credential
    batch = duel.batch(OTHER_OWNER, owner_id=victim.owner.owner_id)
    return replace(batch, credential=victim), batch.record.encode()


@_refused("untrusted-chain", Rule.RECORD_CHAIN)
def _(duel: Duel) -> tuple[Batch, bytes]:
    return duel.batch(), duel.batch(UNTRUSTED).record.encode()


@_refused("leaf-missing", Rule.RECORD_SYNTAX)
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    return batch, replace(batch.record, leaves=batch.tree.leaves[: -batch.suite.n]).encode()


@_refused("leaf-extra", Rule.RECORD_SYNTAX, ONE_ROLE)
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    return batch, replace(batch.record, leaves=batch.tree.leaves + bytes(batch.suite.n)).encode()


@_refused("byte-long", Rule.RECORD_SYNTAX)
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    return batch, batch.record.encode() + b"\0"


def _dated(start: int, end: int, duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch(**validity(start, end))
    return batch, batch.record.encode()


_refused("expired", Rule.RECORD_EXPIRED)(partial(_dated, -600, -1))
_refused("lifetime-over-the-limit", Rule.RECORD_LIFETIME)(partial(_dated, -60, MAX_LIFETIME - 59))
# A record may be dated ahead, so here the lifetime is the only fault.
_refused("lifetime-zero", Rule.RECORD_LIFETIME, ONE_ROLE)(partial(_dated, 600, 600))
_refused("lifetime-negative", Rule.RECORD_LIFETIME, ONE_ROLE)(partial(_dated, 1200, 600))


for _name, _wrap in WRAPS.items():
    _refused(f"lifetime-wraps/{_name}", Rule.RECORD_LIFETIME, ONE_ROLE)(
        partial(_dated, -60, _wrap + 600)
    )


@_refused("lifetime-wraps/from-the-end-of-time", Rule.RECORD_LIFETIME, ONE_ROLE)
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch(valid_from=2**64 - 1)
    return batch, batch.record.encode()


@SCRIPTS.add("accepted/shortest-lifetime-ahead-of-time", Rule.RECORD_ACCEPT, only=ONE_ROLE)
def _(duel: Duel) -> None:
    duel.cache(ahead := duel.batch(**validity(600, 601)))
    duel.under(Rule.V4_TIME)
    duel.sign_from(ahead, Type.HIT)
    duel.expect_verdict(Rule.V4_TIME)
    duel.under(Rule.VERIFY_ACCEPT)
    duel.sign_from(duel.batch(), Type.DUAL)
    duel.expect_accepted(Type.DUAL)


@SCRIPTS.add("accepted/dated-far-ahead", Rule.INTEGERS, only=ONE_ROLE)
def _(duel: Duel) -> None:
    """In a narrower type each has expired, or ends before it begins."""
    for end in (2**32, 2**63 // 10**9 + 1, 2**53 + 1, 2**63, 2**64 - 1):
        duel.cache(ahead := duel.batch(valid_from=end - 1, valid_to=end))
    duel.under(Rule.V4_TIME)
    duel.sign_from(ahead, Type.HIT)
    duel.expect_verdict(Rule.V4_TIME)


@SCRIPTS.add("accepted/several-of-one-owner", Rule.RECORD_ACCEPT, only=ONE_ROLE)
def _(duel: Duel) -> None:
    """A later record must not take the place of an earlier one, as of another replica."""
    batches = [duel.batch(signer_id=bytes([it // 2]) * 8, epoch=it % 2) for it in range(6)]
    for batch in batches:
        duel.cache(batch)
    for batch in batches:
        duel.sign_from(batch, Type.HIT)
        duel.expect_accepted(Type.HIT)
    duel.under(Rule.V6_MARK)
    duel.sign_from(batches[0], Type.HIT)
    duel.expect_verdict(Rule.V6_MARK)
