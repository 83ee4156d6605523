"""The implementation under test, the *subject*, against the scripted Python peer."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from looma_interop.peer.batch import Batch
from looma_interop.peer.handshake import CLIENT, SERVER, other
from looma_interop.peer.hint import Hint
from looma_interop.peer.messages import certificate_verify_input
from looma_interop.peer.rules import Rule
from looma_interop.peer.signature import Signature, Type
from looma_interop.peer.wire import BAD_OFFLINE_SIG, Alert, alert_of
from looma_interop.peer.wots import Suite
from looma_interop.runner import facts
from looma_interop.runner.case import Case
from looma_interop.runner.facts import DUAL, HIT, MISS, NO, PLAIN, Connection, Expected
from looma_interop.runner.party import RUNNER, Implementation, PeerParty
from looma_interop.runner.pki import ML_DSA_44
from looma_interop.runner.scene import Scene
from looma_interop.runner.verdict import Failure

# Makes a signature, or its bytes, from CertificateVerify's input.
Sign = Callable[[bytes], Signature | bytes]
Options = dict[str, Any]

PLAIN_RETRY: Expected = {**facts.accepted(PLAIN, PLAIN), "client offers Looma": NO}
INDEX = 5  # Its path turns both ways in a tree of height 3.


class Duel:
    """Unless a script says otherwise, both are in hybrid mode and both authenticate."""

    def __init__(self, scene: Scene, role: str, subject: Options, runner: Options) -> None:
        self.scene = scene
        self.role = role
        self.runner_role = other(role)
        scene.start(role, **{"hybrid": True, **subject})
        peer = scene.start(self.runner_role, **{"hybrid": True, "height": 2, **runner})
        assert isinstance(peer, PeerParty)
        self.runner = peer.identity
        self.conduct = peer.identity.conduct
        self.subject = scene.parties[role].seat.settings

    def under(self, rule: Rule) -> None:
        """What follows tests this rule."""
        self.scene.rule = rule

    def batch(self, profile: str = ML_DSA_44, keys: Suite | None = None, **header: Any) -> Batch:
        """A batch for the runner's role whose key INDEX signs, with `header`'s fields changed."""
        credential = self.scene.pki.credential(profile, self.runner_role)
        batch = Batch.generate(credential, keys or self.subject.suite, 3, only=INDEX)
        return batch.with_header(**header) if header else batch

    def offer(self, batch: Batch) -> bool:
        """Whether the subject caches the batch, where either answer is right."""
        return self.scene.parties[self.role].ask(f"cache {batch.record.encode().hex()}")[:2] == "ok"

    def cache(self, batch: Batch) -> None:
        self.scene.cache(self.role, batch.record.encode())

    def outlive_a_cached_batch(self) -> Batch:
        self.offer(batch := self.batch(**validity(-60, 2)))  # On a slow machine it has expired.
        # A tenth more, for a verifier that reads a coarse clock.
        time.sleep(max(0, batch.header.valid_to + 0.1 - time.time()))
        return batch

    def share_batches(self) -> None:
        self.scene.hand_over(CLIENT, SERVER)
        self.scene.hand_over(SERVER, CLIENT)

    def sign_with(self, sign: Sign, scheme: int | None = None) -> None:
        def fields(message: bytes) -> tuple[int, bytes]:
            made = sign(message)
            return scheme or self.subject.suite.scheme, made if isinstance(
                made, bytes
            ) else made.encode()

        self.conduct.sign = fields

    def sign_from(self, batch: Batch, type_: Type, index: int = INDEX) -> None:
        self.sign_with(partial(batch.sign, index, type_), batch.suite.scheme)

    def accepted(
        self, subject: str | tuple[str, ...] = MISS, runner: str | tuple[str, ...] = MISS
    ) -> Expected:
        """A complete handshake with these signature types."""
        types = {self.role: subject, self.runner_role: runner}
        return facts.accepted(types[SERVER], types[CLIENT])

    def expect_success(
        self,
        subject: str | tuple[str, ...] = MISS,
        runner: str = MISS,
        more: Expected | None = None,
    ) -> Connection:
        return self.scene.exchange({**self.accepted(subject, runner), **(more or {})})[0]

    def expect_refusal(self, *alerts: Alert) -> None:
        """The subject refuses. The client retries after `bad_offline_sig`, and only then."""
        retry = [PLAIN_RETRY] if alerts == (BAD_OFFLINE_SIG,) else []
        self.scene.exchange(facts.refused(self.role, *alerts), *retry)

    def expect_verdict(self, rule: Rule) -> None:
        """The subject refuses with the alert of this line of protocol.md#verification."""
        self.expect_refusal(alert_of(rule))

    def expect_accepted(self, type_: Type) -> None:
        """The subject accepts the runner's scripted signature, however it signs itself."""
        self.expect_success((MISS, PLAIN), type_.name.lower())

    def draw(self) -> Signature | None:
        """Has the subject sign once, and checks the result. None if it had no one-time key."""
        self.sign_with(self.runner.credential.key.sign, self.runner.credential.owner.plain_scheme)
        return self.expect_success((HIT, MISS, PLAIN), PLAIN).signature(self.role)


class DuelWithoutTls(Duel):
    """The same steps through the commands `sign` and `verify`."""

    def expect_refusal(self, *alerts: Alert) -> None:
        self._verify([f"refused {alert}" for alert in alerts])

    def expect_accepted(self, type_: Type) -> None:
        self._verify(["ok"])

    def draw(self) -> Signature | None:
        """The message is always the same, so that only the signer can make signatures differ."""
        message = certificate_verify_input(self.role, b"")
        batch_ids = [it.header.batch_id for it in self.runner.verifier.cached(of_server=False)]
        hint = [Hint.of(batch_ids, b"").encode().hex()] if batch_ids else []
        party = self.scene.parties[self.role]
        words = party.ask_for_bytes(" ".join(["sign", message.hex(), *hint]))
        if not words:
            return None
        self.scene.judged += 1
        signature = Signature.decode(self.subject.suite, words[0])
        self.scene.ledger.add_signature(signature)
        if (signature.type == Type.DUAL) == bool(hint):
            expected = f"a {HIT} or a {MISS}" if hint else f"a {DUAL} signature"
            raise Failure(expected, f"type {signature.type}", Rule.CHOOSE_TYPE)
        owner = self.scene.pki.credential(ML_DSA_44, self.role).owner
        self.runner.verifier.verify(self.subject.suite, owner, message, words[0])
        return signature

    def _verify(self, answers: list[str]) -> None:
        assert self.conduct.sign
        message = certificate_verify_input(self.runner_role, os.urandom(32))
        fields = message, self.conduct.sign(message)[1], self.runner.credential.chain[0]
        command = " ".join(["verify", *(field.hex() or "-" for field in fields)])
        answer = self.scene.parties[self.role].ask(command)
        self.scene.judged += 1
        if not any(f"{answer} ".startswith(f"{it} ") for it in answers):
            raise Failure(" or ".join(f"`{it}`" for it in answers), answer[:300])


Play = Callable[[Duel], None]
NO_TLS = "no-tls"
BOTH_ROLES = (CLIENT, SERVER)
EVERY_WAY = (CLIENT, SERVER, NO_TLS)
ONE_ROLE = (SERVER, NO_TLS)  # For a sweep, of which the other role would show nothing new.


@dataclass(frozen=True)
class _Script:
    name: str
    rule: Rule
    play: Play
    ways: tuple[str, ...]
    subject: Options
    runner: Options

    def perform(self, way: str, scene: Scene) -> None:
        if way == NO_TLS:
            self.play(DuelWithoutTls(scene, SERVER, self.subject, self.runner))
        else:
            self.play(Duel(scene, way, self.subject, self.runner))


class Scripts:
    """A family of duels. `ways` are the subject's roles, and `both` has options for both sides."""

    def __init__(
        self, family: str, ways: tuple[str, ...] = BOTH_ROLES, both: Options | None = None
    ) -> None:
        self._family = family
        self._ways = ways
        self._both = both or {}
        self._scripts: list[_Script] = []

    def add(
        self,
        name: str,
        rule: Rule,
        *,
        only: str | tuple[str, ...] | None = None,
        subject: Options | None = None,
        runner: Options | None = None,
        both: Options | None = None,
    ) -> Callable[[Play], Play]:
        """A decorator. `only` narrows the family's ways. Options go to Scene.start."""
        ways = (only,) if isinstance(only, str) else only or self._ways
        sides = [{**self._both, **(both or {}), **(side or {})} for side in (subject, runner)]

        def register(play: Play) -> Play:
            self._scripts.append(_Script(name, rule, play, ways, *sides))
            return play

        return register

    def against(self, subject: Implementation) -> Iterator[Case]:
        for script in self._scripts:
            for way in script.ways:
                client, server = (subject, RUNNER) if way == CLIENT else (RUNNER, subject)
                name = f"{NO_TLS}/" * (way == NO_TLS) + f"{self._family}/{script.name}"
                yield Case(name, script.rule, client, server, partial(script.perform, way))


def flip(data: bytes, position: int = -1) -> bytes:
    """`data` with one bit changed."""
    changed = bytearray(data)
    changed[position] ^= 1
    return bytes(changed)


def validity(start: int, end: int) -> dict[str, Any]:
    """A header's times, in seconds from now."""
    now = int(time.time())
    return {"valid_from": now + start, "valid_to": now + end}
