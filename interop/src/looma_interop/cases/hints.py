"""The subject reads hints and writes its own: protocol.md#cache-hint."""

from collections.abc import Callable
from functools import partial

from looma_interop.cases.duel import PLAIN_RETRY, Duel, Scripts
from looma_interop.peer.handshake import CLIENT, SERVER
from looma_interop.peer.hint import (
    ALL_ONES,
    BITS_PER_BATCH,
    MAX_BLOOM,
    MAX_PROBES,
    Hint,
    bloom_of,
)
from looma_interop.peer.messages import Extension, Message
from looma_interop.peer.rules import Rule
from looma_interop.peer.signature import Type
from looma_interop.peer.wire import BAD_OFFLINE_SIG, Alert
from looma_interop.runner.facts import DUAL, HIT, NONE, Connection, refused
from looma_interop.runner.pki import OTHER_NAME
from looma_interop.runner.verdict import Failure

SCRIPTS = Scripts("hint")
# It overruns a fixed buffer by enough to crash, and still fits one record.
FAR_TOO_LONG = 12000
PLACES = {
    "client-hello": (Message.CLIENT_HELLO, SERVER),
    "encrypted-extensions": (Message.ENCRYPTED_EXTENSIONS, CLIENT),
    "certificate-request": (Message.CERTIFICATE_REQUEST, CLIENT),
}
_MALFORMED = {
    "no-bytes": b"",
    "byte-short": ALL_ONES.encode()[:-1],
    "byte-long": ALL_ONES.encode() + b"\0",
    "no-probes": Hint(b"\xff", 0).encode(),
    "too-many-probes": Hint(b"\xff", MAX_PROBES + 1).encode(),
    "probes-negative-as-a-signed-byte": Hint(b"\xff", 0x80 + 20).encode(),
    "filter-too-long": Hint(bytes(MAX_BLOOM + 1)).encode(),
    "filter-far-too-long": Hint(b"\xff" * FAR_TOO_LONG).encode(),
}


def _malformed(data: bytes, place: Message, duel: Duel) -> None:
    duel.conduct.hints = {place: data}
    duel.expect_refusal(Alert.DECODE_ERROR)


def _unknown_version(place: Message, duel: Duel) -> None:
    for hint in (b"\xee in a format not yet invented", b"\xee"):
        duel.conduct.hints = {place: hint}
        duel.expect_success(subject=DUAL)


def _all_zeros(place: Message, duel: Duel) -> None:
    duel.conduct.hints = {place: Hint(bytes(56)).encode()}
    duel.expect_success()


def _all_ones(place: Message, duel: Duel) -> None:
    duel.conduct.hints = {place: ALL_ONES.encode()}
    first = {**refused(duel.runner_role, BAD_OFFLINE_SIG), f"{duel.role} signature": HIT}
    duel.scene.exchange(first, PLAIN_RETRY)


def _filter_of_subject(duel: Duel, size: int, k: int, owner_id_s: bytes = b"not acted on") -> bytes:
    """Gives the runner the subject's batches, and returns a hint that says so."""
    records = duel.scene.publish(duel.role)
    for record in records:
        duel.scene.cache(duel.runner_role, record.encode())
    batch_ids = [record.header.batch_id for record in records]
    return Hint(bloom_of(batch_ids, size, k), k, owner_id_s).encode()


def _holds_the_batch(size: int, k: int, place: Message, duel: Duel) -> None:
    duel.conduct.hints = {place: _filter_of_subject(duel, size, k)}
    duel.expect_success(subject=HIT)


def _longest_owner_id(place: Message, duel: Duel) -> None:
    duel.conduct.hints = {place: _filter_of_subject(duel, 56, 20, bytes(255))}
    duel.expect_success(subject=HIT)


def _one_probe_clear(place: Message, duel: Duel) -> None:
    """A signer that stops before the last probe sends a hit."""
    batch_ids = [record.header.batch_id for record in duel.scene.publish(duel.role)]
    all_but_the_last = Hint(bloom_of(batch_ids, MAX_BLOOM, MAX_PROBES - 1), MAX_PROBES)
    if any(batch_id in all_but_the_last for batch_id in batch_ids):  # Two probes coincide.
        all_but_the_last = Hint(b"")
    duel.conduct.hints = {place: all_but_the_last.encode()}
    duel.expect_success()


_READINGS: dict[str, tuple[Rule, Callable[[Message, Duel], None]]] = {
    **{
        f"malformed/{name}": (Rule.HINT_SYNTAX, partial(_malformed, data))
        for name, data in _MALFORMED.items()
    },
    "longest-owner-id": (Rule.HINT_SYNTAX, _longest_owner_id),
    "unknown-version": (Rule.HINT_VERSION, _unknown_version),
    "all-zeros": (Rule.CHOOSE_TYPE, _all_zeros),
    "all-ones": (Rule.CHOOSE_TYPE, _all_ones),
    "one-probe-clear": (Rule.CHOOSE_TYPE, _one_probe_clear),
    "largest-filter": (Rule.CHOOSE_TYPE, partial(_holds_the_batch, MAX_BLOOM, MAX_PROBES)),
    "one-byte-filter": (Rule.CHOOSE_TYPE, partial(_holds_the_batch, 1, 2)),
    "odd-size-one-probe": (Rule.CHOOSE_TYPE, partial(_holds_the_batch, 37, 1)),
}
for _name, (_rule, _play) in _READINGS.items():
    for _place, (_message, _reader) in PLACES.items():
        SCRIPTS.add(f"{_name}/in-{_place}", _rule, only=_reader)(partial(_play, _message))


@SCRIPTS.add("unknown-version-in-certificate-request", Rule.HINT_WINS, only=CLIENT)
def _(duel: Duel) -> None:
    holds = _filter_of_subject(duel, 56, 20)
    duel.conduct.hints = {Message.ENCRYPTED_EXTENSIONS: holds, Message.CERTIFICATE_REQUEST: b"\xee"}
    duel.expect_success(subject=(HIT, DUAL))


@SCRIPTS.add("certificate-request-wins", Rule.HINT_WINS, only=CLIENT)
def _(duel: Duel) -> None:
    holds, lacks = _filter_of_subject(duel, 56, 20), Hint(b"").encode()
    duel.conduct.hints = {Message.ENCRYPTED_EXTENSIONS: lacks, Message.CERTIFICATE_REQUEST: holds}
    duel.expect_success(subject=HIT)
    duel.conduct.hints = {Message.ENCRYPTED_EXTENSIONS: holds, Message.CERTIFICATE_REQUEST: lacks}
    duel.expect_success()


@SCRIPTS.add("no-hint-gets-a-dual-signature", Rule.CHOOSE_TYPE, runner={"hybrid": False})
def _(duel: Duel) -> None:
    duel.expect_success(DUAL, DUAL, {"server hint": NONE})


@SCRIPTS.add("dual-mode-ignores-a-hint", Rule.CHOOSE_TYPE, subject={"hybrid": False})
def _(duel: Duel) -> None:
    everything = ALL_ONES.encode()
    duel.conduct.hints = {Message.CLIENT_HELLO: everything, Message.CERTIFICATE_REQUEST: everything}
    duel.expect_success(DUAL, DUAL, {f"{duel.role} hint": NONE})


def _subjects_hint(duel: Duel, connection: Connection) -> Hint:
    for data in connection.hints(duel.role, Extension.LOOMA_CACHE_HINT).values():
        if hint := Hint.decode(data):
            return hint
    raise Failure(f"a hint of version 1 from the {duel.role}", "none")


@SCRIPTS.add("own-filter-is-not-overfilled", Rule.FILTER_ROOM)
def _(duel: Duel) -> None:
    batches = [duel.batch() for _ in range(15)]
    for batch in batches:
        duel.cache(batch)
    duel.sign_from(batches[0], Type.MISS)
    hint = _subjects_hint(duel, duel.expect_success())
    held = sum(batch.header.batch_id in hint for batch in batches)
    if held < len(batches) or 8 * len(hint.bloom) < held * BITS_PER_BATCH:
        expected = f"15 batches in the filter, with at least {BITS_PER_BATCH} bits each"
        raise Failure(expected, f"{held} in {8 * len(hint.bloom)} bits")


@SCRIPTS.add("more-batches-than-fit-a-filter", Rule.FILTER_ROOM)
def _(duel: Duel) -> None:
    model = duel.batch()
    count = 8 * MAX_BLOOM // BITS_PER_BATCH + 10
    batches = [model.with_header(signer_id=number.to_bytes(8)) for number in range(count)]
    for batch in batches:
        duel.offer(batch)
    duel.sign_from(model, Type.MISS)
    hint = _subjects_hint(duel, duel.expect_success())
    # One more may be a false positive.
    if (held := sum(it.header.batch_id in hint for it in batches)) > (
        8 * len(hint.bloom) // BITS_PER_BATCH + 1
    ):
        expected = f"at least {BITS_PER_BATCH} bits for each batch"
        raise Failure(expected, f"{held} in {8 * len(hint.bloom)} bits")


@SCRIPTS.add("client-names-only-the-servers-batches", Rule.HINT_CLIENT, only=CLIENT)
def _(duel: Duel) -> None:
    duel.cache(duel.batch(OTHER_NAME))
    hint = _subjects_hint(duel, duel.expect_success())
    if any(hint.bloom) or hint.owner_id_s:
        raise Failure("an empty hint, as no batch of localhost is cached", hint.encode().hex())


@SCRIPTS.add("verified-batch-without-leaves-is-not-advertised", Rule.FILTER_CACHED)
def _(duel: Duel) -> None:
    duel.expect_success()
    duel.expect_success()  # The runner would send a hit now, if the filter held its batch.


@SCRIPTS.add("answer-to-no-hint", Rule.HINT_PLACE, only=CLIENT, subject={"hybrid": False})
def _(duel: Duel) -> None:
    duel.conduct.hints = {Message.ENCRYPTED_EXTENSIONS: ALL_ONES.encode()}
    duel.conduct.hints_unasked = True
    duel.expect_refusal(Alert.UNSUPPORTED_EXTENSION)
