"""The subject signs: protocol.md#never-two-signatures-from-one-key.

The scene's ledger fails any case in which a value repeats. These cases give it much to compare.
"""

import time
from functools import partial
from unittest.mock import patch

from looma_interop.cases.duel import BOTH_ROLES, EVERY_WAY, NO_TLS, ONE_ROLE, Duel, Scripts
from looma_interop.peer.handshake import SERVER
from looma_interop.peer.header import MAX_HEIGHT
from looma_interop.peer.rules import Rule
from looma_interop.peer.signature import Signature
from looma_interop.peer.wire import Alert, Refusal
from looma_interop.peer.wots import N16, SUITES
from looma_interop.runner.facts import MISS, NO, PLAIN
from looma_interop.runner.ledger import DRAWS
from looma_interop.runner.verdict import Failure, Skip

SCRIPTS = Scripts("fresh", EVERY_WAY)


def _next(duel: Duel) -> Signature:
    """Waits for a one-time signature, since a signer may limit its rate of new batches."""
    deadline = time.monotonic() + duel.scene.parties[duel.role].seat.timeout
    while not (signature := duel.draw()):
        if time.monotonic() > deadline:
            raise Skip("the shim makes no new batch when its keys are spent")
        time.sleep(0.05)
    return signature


def _require_random(duel: Duel) -> None:
    ledger = duel.scene.ledger
    ledger.require_random_nonces()
    ledger.require_random_seeds()
    ledger.require_secret_seeds(duel.subject.suite)


def _across_batches(duel: Duel) -> None:
    batch_ids: set[bytes] = set()
    while len(batch_ids) < DRAWS:
        batch_ids.add(_next(duel).batch_id)
        if len(batch_ids) % 2:  # So the batches give hits and other signatures in turn.
            _hand_over(duel)
    _require_random(duel)


def _hand_over(duel: Duel) -> None:
    for record in duel.scene.publish(duel.role):
        duel.scene.cache(duel.runner_role, record.encode())


for _suite in SUITES.values():
    SCRIPTS.add(
        f"across-batches/{_suite.name}",
        Rule.FRESH_SEEDS,
        only=ONE_ROLE,
        both={"suite": _suite},
        subject={"height": 1},
    )(_across_batches)


def _across_restarts(clean: bool, duel: Duel) -> None:
    signers: set[bytes] = set()
    for start in range(DRAWS):
        if start:
            duel.scene.restart(duel.role, clean=clean)
        signer_id = duel.scene.ledger.headers[_next(duel).batch_id].signer_id
        if signer_id in signers:
            raise Failure("a new signer_id", f"{signer_id.hex()} again", Rule.FRESH_SIGNER)
        signers.add(signer_id)
    _require_random(duel)


for _name, _clean in (("exit", True), ("kill", False)):
    SCRIPTS.add(f"across-restarts/after-{_name}", Rule.FRESH_SEEDS, only=ONE_ROLE)(
        partial(_across_restarts, _clean)
    )


def _many(count: int, duel: Duel) -> None:
    """The first is no hit, so that the ledger gets a path too."""
    _next(duel)
    _hand_over(duel)
    for _ in range(count - 1):
        _next(duel)


_REAL_SIZE = {"suite": N16, "height": 10}
# A counter of one byte wraps in the first. The second goes on into the next batch.
for _way, _count in ((SERVER, 260), (NO_TLS, 1030)):
    SCRIPTS.add(
        f"{_count}-signatures", Rule.FRESH_KEY, only=_way, subject=_REAL_SIZE, runner={"suite": N16}
    )(partial(_many, _count))

# The ledger compares all the leaves of a record.
for _height in (0, MAX_HEIGHT):
    SCRIPTS.add(
        f"height-{_height}",
        Rule.FRESH_KEY,
        only=ONE_ROLE,
        both={"suite": N16},
        subject={"height": _height},
    )(partial(_many, 3))


@SCRIPTS.add("after-a-failed-handshake", Rule.FRESH_KEY, only=BOTH_ROLES)
def _(duel: Duel) -> None:
    def refuse(*_: object) -> None:
        raise Refusal(Alert.ACCESS_DENIED, "the case turns the peer away", Rule.FRESH_KEY)

    with patch.object(duel.runner, "verify", refuse):
        duel.scene.exchange({f"{duel.role} signature": MISS, "data echoed": NO})
    duel.expect_success((MISS, PLAIN))
