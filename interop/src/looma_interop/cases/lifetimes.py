"""Step 4 of protocol.md#verification, and integers at the edges that languages get wrong."""

from functools import partial

from looma_interop.cases.duel import EVERY_WAY, INDEX, ONE_ROLE, Duel, Scripts, flip, validity
from looma_interop.peer.handshake import SERVER
from looma_interop.peer.rules import Rule
from looma_interop.peer.signature import Type
from looma_interop.peer.verifier import MAX_LIFETIME

SCRIPTS = Scripts("signature", EVERY_WAY)
_HOUR = 3600

# Added to a small number of seconds, each gives a small or a negative one in that arithmetic.
WRAPS = {
    "int32": 2**31,
    "uint32": 2**32,
    "int64": 2**63,
    "uint32-milliseconds": 2**29,
    "int64-milliseconds": 2**61,
    "int64-microseconds": 2**58,
    "int64-nanoseconds": 2**55,
    "int64-nanoseconds-negative": 2**63 // 10**9,
}


def _dated(rule: Rule, start: int, end: int, duel: Duel) -> None:
    duel.sign_from(duel.batch(**validity(start, end)), Type.DUAL)
    duel.expect_verdict(rule)


for _name, _rule, _start, _end in (
    ("expired", Rule.V4_TIME, -_HOUR, -1),
    ("not-yet-valid", Rule.V4_TIME, _HOUR, 2 * _HOUR),
    ("lifetime-over-the-limit", Rule.V4_LIFETIME, -60, MAX_LIFETIME - 59),
    # No time lies in such a batch, so the family `record` tests the lifetime by itself.
    ("negative-lifetime", Rule.V4_LIFETIME, _HOUR, -_HOUR),
):
    SCRIPTS.add(f"step4/{_name}", _rule)(partial(_dated, _rule, _start, _end))

for _name, _wrap in WRAPS.items():
    for _kind, _rule, _start in (
        ("lifetime", Rule.V4_LIFETIME, -60),
        ("time", Rule.V4_TIME, _wrap - 60),
    ):
        SCRIPTS.add(f"step4/{_kind}-wraps/{_name}", _rule, only=ONE_ROLE)(
            partial(_dated, _rule, _start, _wrap + 600)
        )


@SCRIPTS.add("step4/valid-for-ever", Rule.V4_LIFETIME)
def _(duel: Duel) -> None:
    duel.sign_from(duel.batch(valid_from=0, valid_to=2**64 - 1), Type.DUAL)
    duel.expect_verdict(Rule.V4_LIFETIME)


@SCRIPTS.add("step4/hit-not-cached", Rule.V4_CACHED)
def _(duel: Duel) -> None:
    duel.cache(duel.batch())
    duel.sign_from(duel.batch(), Type.HIT)
    duel.expect_verdict(Rule.V4_CACHED)


@SCRIPTS.add("step4/hit-not-yet-valid", Rule.V4_TIME)
def _(duel: Duel) -> None:
    duel.cache(batch := duel.batch(**validity(_HOUR, 2 * _HOUR)))
    duel.sign_from(batch, Type.HIT)
    duel.expect_verdict(Rule.V4_TIME)


@SCRIPTS.add("step4/hit-expired-in-the-cache", Rule.V4_TIME, only=SERVER)
def _(duel: Duel) -> None:
    duel.sign_from(duel.outlive_a_cached_batch(), Type.HIT)
    duel.expect_verdict(Rule.V4_TIME)


@SCRIPTS.add("step4/comes-before-step5", Rule.VERIFY_ORDER)
def _(duel: Duel) -> None:
    batch = duel.batch(**validity(-120, -60))
    duel.sign_with(lambda message: batch.sign(INDEX, Type.DUAL, flip(message)))
    duel.expect_verdict(Rule.V4_TIME)


def _any_epoch(type_: Type, duel: Duel) -> None:
    """A header that is parsed into narrower types, and encoded again, gets another batch_id."""
    for epoch in (2**31, 2**32, 2**53 + 1, 2**63, 2**64 - 1):
        batch = duel.batch(epoch=epoch, signer_id=b"\xff" * 7 + b"\0", group_id=b"\0\xff\x80")
        if type_ == Type.HIT:
            duel.cache(batch)
        duel.sign_from(batch, type_)
        duel.expect_accepted(type_)


for _type in (Type.DUAL, Type.HIT):
    SCRIPTS.add(f"accepted/any-epoch/{_type.name.lower()}", Rule.INTEGERS, only=ONE_ROLE)(
        partial(_any_epoch, _type)
    )
