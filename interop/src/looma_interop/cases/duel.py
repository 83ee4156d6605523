"""The implementation under test, the *subject*, against the scripted Python peer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from looma_interop.peer.batch import Batch
from looma_interop.peer.handshake import CLIENT, SERVER, other
from looma_interop.peer.signature import Signature, Type
from looma_interop.peer.wire import BAD_OFFLINE_SIG, Alert
from looma_interop.peer.wots import N32, Suite
from looma_interop.runner import facts
from looma_interop.runner.case import Case
from looma_interop.runner.facts import MISS, NO, PLAIN, Connection, Expected
from looma_interop.runner.party import RUNNER, Implementation, PeerParty
from looma_interop.runner.pki import ML_DSA_44
from looma_interop.runner.scene import Scene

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

    def batch(self, profile: str = ML_DSA_44, keys: Suite = N32, **header: Any) -> Batch:
        """A batch for the runner's role whose key INDEX signs, with `header`'s fields changed."""
        credential = self.scene.pki.credential(profile, self.runner_role)
        batch = Batch.generate(credential, keys, 3, only=INDEX)
        return batch.with_header(**header) if header else batch

    def cache(self, batch: Batch) -> None:
        self.scene.cache(self.role, batch.record.encode())

    def share_batches(self) -> None:
        self.scene.hand_over(CLIENT, SERVER)
        self.scene.hand_over(SERVER, CLIENT)

    def sign_with(self, sign: Sign, scheme: int = N32.scheme) -> None:
        def fields(message: bytes) -> tuple[int, bytes]:
            made = sign(message)
            return scheme, made if isinstance(made, bytes) else made.encode()

        self.conduct.sign = fields

    def sign_from(self, batch: Batch, type_: Type, index: int = INDEX) -> None:
        self.sign_with(partial(batch.sign, index, type_), batch.suite.scheme)

    def accepted(self, subject: str | tuple[str, ...] = MISS, runner: str = MISS) -> Expected:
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


Play = Callable[[Duel], None]


@dataclass(frozen=True)
class _Script:
    name: str
    clause: str
    play: Play
    roles: tuple[str, ...]
    subject: Options
    runner: Options

    def perform(self, role: str, scene: Scene) -> None:
        self.play(Duel(scene, role, self.subject, self.runner))


class Scripts:
    """A family of duels."""

    def __init__(self, family: str) -> None:
        self._family = family
        self._scripts: list[_Script] = []

    def add(
        self,
        name: str,
        clause: str,
        *,
        only: str | None = None,
        subject: Options | None = None,
        runner: Options | None = None,
    ) -> Callable[[Play], Play]:
        """A decorator. The subject plays both roles, or `only` one. Options go to Scene.start."""

        def register(play: Play) -> Play:
            roles = (only,) if only else (CLIENT, SERVER)
            self._scripts.append(_Script(name, clause, play, roles, subject or {}, runner or {}))
            return play

        return register

    def against(self, subject: Implementation) -> Iterator[Case]:
        for script in self._scripts:
            for role in script.roles:
                client, server = (subject, RUNNER) if role == CLIENT else (RUNNER, subject)
                name, play = f"{self._family}/{script.name}", partial(script.perform, role)
                yield Case(name, script.clause, client, server, play)


def flip(data: bytes, position: int = -1) -> bytes:
    """`data` with one bit changed."""
    changed = bytearray(data)
    changed[position] ^= 1
    return bytes(changed)
