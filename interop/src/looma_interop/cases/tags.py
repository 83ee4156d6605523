"""The subject reads and writes hints of version 2: protocol.md#tag-hint."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import count

from looma_interop.cases.duel import Duel, Scripts, flip
from looma_interop.cases.hints import FAR_TOO_LONG, PLACES
from looma_interop.peer import tags
from looma_interop.peer.batch import Batch
from looma_interop.peer.handshake import CLIENT, SERVER
from looma_interop.peer.hint import ALL_ONES
from looma_interop.peer.messages import Extension, Message
from looma_interop.peer.rules import Rule
from looma_interop.peer.signature import Type
from looma_interop.peer.tags import BATCH, CHAIN, TagHint, chain_id
from looma_interop.peer.wire import Alert
from looma_interop.runner.facts import CHAIN as WHOLE_CHAIN
from looma_interop.runner.facts import DUAL, HIT, MISS, PLAIN, REFERENCE, Connection
from looma_interop.runner.pki import OTHER_NAME, OTHER_OWNER, REISSUED
from looma_interop.runner.verdict import Failure

SCRIPTS = Scripts("tags", both={"tags": True})
_EMPTY = TagHint(bytes(8))
_MALFORMED = {
    "no-bytes": b"",
    "byte-short": _EMPTY.encode()[:-1],
    "byte-long": _EMPTY.encode() + b"\0",
    "half-a-prefix": TagHint(prefixes=bytes(3)).encode(),
    "too-many-prefixes": TagHint(prefixes=bytes(2 * tags.MAX_PREFIXES + 2)).encode(),
    "half-a-tag": TagHint(tags=bytes(12)).encode(),
    "too-many-tags": TagHint(tags=bytes(8 * tags.MAX_TAGS + 8)).encode(),
    "far-too-many-tags": TagHint(tags=b"\xff" * FAR_TOO_LONG).encode(),
}


def _subjects_ids(duel: Duel) -> tuple[list[bytes], list[bytes]]:
    """Gives the runner the subject's batches, and returns their ids and their chain's."""
    records = duel.scene.publish(duel.role)
    for record in records:
        duel.scene.cache(duel.runner_role, record.encode())
    return [record.header.batch_id for record in records], [chain_id(records[0].chain)]


def _expect(duel: Duel, signature: str, certificate: str) -> None:
    more = {f"{duel.role} certificate": certificate}
    duel.scene.exchange({**duel.accepted(signature, (MISS, DUAL)), **more})


def _malformed(data: bytes, place: Message, duel: Duel) -> None:
    duel.conduct.tag_hints = {place: data}
    duel.expect_refusal(Alert.DECODE_ERROR)


def _unknown_version(place: Message, duel: Duel) -> None:
    for hint in (b"\xee in a format not yet invented", b"\xee"):
        duel.conduct.tag_hints = {place: hint}
        _expect(duel, DUAL, WHOLE_CHAIN)


def _largest(place: Message, duel: Duel) -> None:
    hint = TagHint.of(*_subjects_ids(duel), prefixes=os.urandom(2 * tags.MAX_PREFIXES))
    padded = os.urandom(8 * tags.MAX_TAGS - len(hint.tags)) + hint.tags
    duel.conduct.tag_hints = {place: replace(hint, tags=padded).encode()}
    _expect(duel, HIT, REFERENCE)
    duel.conduct.tag_hints = {place: replace(hint, tags=os.urandom(len(padded))).encode()}
    _expect(duel, MISS, WHOLE_CHAIN)


def _batch_alone(place: Message, duel: Duel) -> None:
    """As when KeyDist delivered the record under another chain for the same key."""
    other_chain = chain_id(duel.scene.pki.credential(REISSUED, duel.role).chain)
    duel.conduct.tag_hints = {place: TagHint.of(_subjects_ids(duel)[0], [other_chain]).encode()}
    _expect(duel, HIT, WHOLE_CHAIN)


def _chain_alone(place: Message, duel: Duel) -> None:
    duel.conduct.tag_hints = {place: TagHint.of([], _subjects_ids(duel)[1]).encode()}
    _expect(duel, MISS, REFERENCE)


def _near_misses(place: Message, duel: Duel) -> None:
    """Each tag with its last bit wrong, as the other kind, and astride two others."""
    batch_ids, chain_ids = _subjects_ids(duel)
    near = b""
    for kind, identifier in [(BATCH, it) for it in batch_ids] + [(CHAIN, chain_ids[0])]:
        right = tags.tag(_EMPTY.salt, kind, identifier)
        near += flip(right) + tags.tag(_EMPTY.salt, 1 - kind, identifier)
        near += bytes(4) + right + bytes(4)
    duel.conduct.tag_hints = {place: replace(_EMPTY, tags=near).encode()}
    _expect(duel, MISS, WHOLE_CHAIN)


def _beside_a_full_filter(place: Message, duel: Duel) -> None:
    duel.conduct.hints = {place: ALL_ONES.encode()}
    duel.conduct.tag_hints = {place: _EMPTY.encode()}
    _expect(duel, MISS, WHOLE_CHAIN)


_READINGS: dict[str, tuple[Rule, Callable[[Message, Duel], None]]] = {
    **{
        f"malformed/{name}": (Rule.HINT_SYNTAX, partial(_malformed, data))
        for name, data in _MALFORMED.items()
    },
    "unknown-version": (Rule.HINT_VERSION, _unknown_version),
    "largest-hint": (Rule.CHOOSE_TYPE, _largest),
    "batch-alone": (Rule.REFERENCE_SEND, _batch_alone),
    "chain-alone": (Rule.REFERENCE_SEND, _chain_alone),
    "near-misses": (Rule.CHOOSE_TYPE, _near_misses),
    "beside-a-full-filter": (Rule.TAGS_BOTH, _beside_a_full_filter),
}
for _name, (_rule, _play) in _READINGS.items():
    for _place, (_message, _reader) in PLACES.items():
        SCRIPTS.add(f"{_name}/in-{_place}", _rule, only=_reader)(partial(_play, _message))


@SCRIPTS.add("certificate-request-wins", Rule.HINT_WINS, only=CLIENT)
def _(duel: Duel) -> None:
    holds, lacks = TagHint.of(*_subjects_ids(duel)).encode(), _EMPTY.encode()
    places = Message.ENCRYPTED_EXTENSIONS, Message.CERTIFICATE_REQUEST
    duel.conduct.tag_hints = dict(zip(places, (lacks, holds), strict=True))
    _expect(duel, HIT, REFERENCE)
    duel.conduct.tag_hints = dict(zip(places, (holds, lacks), strict=True))
    _expect(duel, MISS, WHOLE_CHAIN)


def ask_about(duel: Duel, *batches: Batch) -> None:
    """As a client, the runner names these batches' prefixes."""
    if duel.role == SERVER:
        prefixes = b"".join(dict.fromkeys(batch.header.batch_id[:2] for batch in batches))
        duel.conduct.tag_hints = {Message.CLIENT_HELLO: TagHint(prefixes=prefixes).encode()}


def _own_hint(duel: Duel, connection: Connection | None = None) -> TagHint:
    if not connection:
        duel.sign_with(duel.runner.credential.key.sign, duel.runner.credential.owner.plain_scheme)
        connection = duel.expect_success(runner=PLAIN)
    for data in connection.hints(duel.role, Extension.LOOMA_TAG_HINT).values():
        if hint := TagHint.decode(data):
            return hint
    raise Failure(f"a hint of version 2 from the {duel.role}", "none", Rule.TAGS_BOTH)


def _require_listed(hint: TagHint, batch: Batch, listed: bool, what: str) -> None:
    if (batch.header.batch_id in hint) != listed:
        raise Failure(f"{'a' if listed else 'no'} tag for {what}", hint.encode().hex())


@SCRIPTS.add("client-lists-only-the-servers-batches", Rule.TAGS_CLIENT, only=CLIENT)
def _(duel: Duel) -> None:
    duel.cache(own := duel.batch())
    duel.cache(foreign := duel.batch(OTHER_NAME))
    hint = _own_hint(duel)
    _require_listed(hint, own, True, "the server's batch")
    duel.under(Rule.HINT_CLIENT)
    _require_listed(hint, foreign, False, "another server's batch")
    if hint.lists(CHAIN, chain_id(foreign.credential.chain)):
        raise Failure("no tag for another server's chain", hint.encode().hex())


@SCRIPTS.add(
    "client-names-each-batch-that-signs", Rule.TAGS_CLIENT, only=CLIENT, subject={"height": 1}
)
def _(duel: Duel) -> None:
    for _ in range(4):  # The first and the last key of two batches.
        duel.scene.hand_over(CLIENT, SERVER)
        duel.expect_success((HIT, PLAIN))


@SCRIPTS.add("client-holds-more-batches-than-tags", Rule.TAGS_CLIENT, only=CLIENT)
def _(duel: Duel) -> None:
    model = duel.batch()
    batches = [model.with_header(signer_id=it.to_bytes(8)) for it in range(tags.MAX_TAGS + 2)]
    for batch in batches:
        duel.offer(batch)
    hint = _own_hint(duel)  # The runner refuses one with too many tags.
    if not any(batch.header.batch_id in hint for batch in batches):
        raise Failure("tags for some of the server's batches", hint.encode().hex())


@SCRIPTS.add("server-answers-for-the-prefixes-alone", Rule.TAGS_SERVER, only=SERVER)
def _(duel: Duel) -> None:
    asked, unasked = duel.batch(), duel.batch(OTHER_OWNER)
    while unasked.header.batch_id[:2] == asked.header.batch_id[:2]:
        unasked = duel.batch(OTHER_OWNER)
    duel.cache(asked)
    duel.cache(unasked)
    ask_about(duel, asked)
    hint = _own_hint(duel)
    _require_listed(hint, asked, True, "the batch with that prefix")
    _require_listed(hint, unasked, False, "a batch with another prefix")


@SCRIPTS.add("server-sends-at-most-14-tags", Rule.TAGS_SERVER, only=SERVER)
def _(duel: Duel) -> None:
    batches = [duel.batch() for _ in range(tags.MAX_PREFIXES)]
    batches += [_sharing_a_prefix(it, duel.batch(OTHER_OWNER)) for it in batches[:7]]
    for batch in batches:
        duel.cache(batch)
    ask_about(duel, *batches)
    if (sent := len(_own_hint(duel).tags) // tags.TAG_BYTES) > tags.MAX_SERVER_TAGS:
        raise Failure(f"at most {tags.MAX_SERVER_TAGS} tags", str(sent))


def _sharing_a_prefix(target: Batch, batch: Batch) -> Batch:
    before, after = replace(batch.header, signer_id=b"grinding").encode().split(b"grinding")
    candidates = (number.to_bytes(8) for number in count())
    prefix = target.header.batch_id[:2]
    found = next(it for it in candidates if sha256(before + it + after).digest()[:2] == prefix)
    return batch.with_header(signer_id=found)


@SCRIPTS.add("one-owner-cannot-fill-a-prefix", Rule.TAGS_SERVER, only=SERVER)
def _(duel: Duel) -> None:
    victim = duel.batch()
    ground = [_sharing_a_prefix(victim, duel.batch(OTHER_OWNER)) for _ in range(2)]
    for batch in (ground[0], victim, ground[1]):
        duel.cache(batch)
    ask_about(duel, victim)
    hint = _own_hint(duel)
    _require_listed(hint, victim, True, "the other owner's batch with that prefix")
    if all(batch.header.batch_id in hint for batch in ground):
        raise Failure("one batch of each owner for a prefix", "two")


@SCRIPTS.add("salt-is-fresh", Rule.TAGS_SALT)
def _(duel: Duel) -> None:
    duel.cache(batch := duel.batch())
    ask_about(duel, batch)
    if (salt := _own_hint(duel).salt) == _own_hint(duel).salt:
        raise Failure("another salt in the next handshake", f"{salt.hex()} again")


@SCRIPTS.add("batch-over-the-quota-is-not-listed", Rule.TAGS_PROMISE, subject={"quota": 1})
def _(duel: Duel) -> None:
    duel.sign_from(duel.batch(), Type.DUAL)
    duel.expect_accepted(Type.DUAL)
    duel.cache(batch := duel.batch())
    ask_about(duel, batch)
    _require_listed(_own_hint(duel), batch, False, "a batch whose hit would be refused")


@SCRIPTS.add("batch-expired-in-the-cache", Rule.TAGS_PROMISE, only=SERVER)
def _(duel: Duel) -> None:
    ask_about(duel, batch := duel.outlive_a_cached_batch())
    _require_listed(_own_hint(duel), batch, False, "a batch that has expired")


@SCRIPTS.add("batch-without-leaves-is-not-listed", Rule.TAGS_PROMISE)
def _(duel: Duel) -> None:
    duel.sign_from(batch := duel.batch(), Type.DUAL)
    duel.expect_accepted(Type.DUAL)
    ask_about(duel, batch)
    _require_listed(_own_hint(duel), batch, False, "a batch known from a signature alone")


@SCRIPTS.add("none-unless-the-client-asks", Rule.TAGS_SERVER, only=SERVER, runner={"tags": False})
def _(duel: Duel) -> None:
    if duel.expect_success().hints(SERVER, Extension.LOOMA_TAG_HINT):
        raise Failure("no hint of version 2", "one")


@SCRIPTS.add("hits-with-a-peer-of-version-1", Rule.TAGS_BOTH, only=SERVER, runner={"tags": False})
def _(duel: Duel) -> None:
    duel.share_batches()
    duel.expect_success(
        HIT, HIT, {"client certificate": WHOLE_CHAIN, "server certificate": WHOLE_CHAIN}
    )
