"""The subject is offered a bad key record. It must refuse it, and then the batch's hits."""

import time
from collections.abc import Callable
from dataclasses import replace

from looma_interop.cases.duel import Duel, Scripts, flip
from looma_interop.peer.batch import Batch
from looma_interop.peer.signature import Type
from looma_interop.peer.verifier import MAX_LIFETIME
from looma_interop.peer.wire import BAD_OFFLINE_SIG
from looma_interop.runner.pki import OTHER_OWNER, UNTRUSTED

SCRIPTS = Scripts("record")

# Makes a batch, and the bad record that would make its hits verify.
Forge = Callable[[Duel], tuple[Batch, bytes]]


def _refused(name: str) -> Callable[[Forge], Forge]:
    def register(forge: Forge) -> Forge:
        @SCRIPTS.add(name, "key-record")
        def _(duel: Duel) -> None:
            batch, record = forge(duel)
            duel.scene.cache(duel.role, record, "refused")
            duel.sign_from(batch, Type.HIT)
            duel.expect_refusal(BAD_OFFLINE_SIG)

        return forge

    return register


@_refused("leaves-do-not-rebuild-the-root")
def _(duel: Duel) -> tuple[Batch, bytes]:
    forged = duel.batch(root=bytes(32))
    return forged, forged.record.encode()


@_refused("altered-sig-lt")
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    return batch, replace(batch.record, sig_lt=flip(batch.sig_lt, 0)).encode()


@_refused("signed-by-another-owner")
def _(duel: Duel) -> tuple[Batch, bytes]:
    victim = duel.runner.credential
    batch = duel.batch(OTHER_OWNER, owner_id=victim.owner.owner_id)
    return replace(batch, credential=victim), batch.record.encode()


@_refused("untrusted-chain")
def _(duel: Duel) -> tuple[Batch, bytes]:
    return duel.batch(), duel.batch(UNTRUSTED).record.encode()


@_refused("expired")
def _(duel: Duel) -> tuple[Batch, bytes]:
    now = int(time.time())
    batch = duel.batch(valid_from=now - 600, valid_to=now - 1)
    return batch, batch.record.encode()


@_refused("lifetime-over-the-limit")
def _(duel: Duel) -> tuple[Batch, bytes]:
    start = int(time.time()) - 60
    batch = duel.batch(valid_from=start, valid_to=start + MAX_LIFETIME + 1)
    return batch, batch.record.encode()


@_refused("leaf-missing")
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    return batch, replace(batch.record, leaves=batch.tree.leaves[: -batch.suite.n]).encode()


@_refused("byte-long")
def _(duel: Duel) -> tuple[Batch, bytes]:
    batch = duel.batch()
    return batch, batch.record.encode() + b"\0"
