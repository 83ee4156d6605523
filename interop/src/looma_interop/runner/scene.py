"""The stage of one case: its two parties, the relay between them, and the transcript."""

import os
import select
import socket
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from looma_interop.peer.handshake import CLIENT, SERVER
from looma_interop.peer.settings import Settings
from looma_interop.peer.wire import Refusal
from looma_interop.runner import facts
from looma_interop.runner.decrypt import decrypt, parse_key_log
from looma_interop.runner.facts import Connection, Expected
from looma_interop.runner.party import Implementation, Party, Seat
from looma_interop.runner.pki import ML_DSA_44, Pki
from looma_interop.runner.relay import Chunk, Link, relay
from looma_interop.runner.verdict import Failure

_MAX_CONNECTIONS = 4
_PLAIN_LINK = Link()


@dataclass
class _Carried:
    chunks: list[Chunk] = field(default_factory=list)
    server_answer: str = ""


class Scene(ExitStack):
    """Leaving it stops the parties and closes the sockets."""

    def __init__(
        self, cast: dict[str, Implementation], pki: Pki, folder: Path, timeout: float
    ) -> None:
        super().__init__()
        self.pki = pki
        self.parties: dict[str, Party] = {}
        self.transcript: list[str] = []
        self.connections: list[Connection] = []
        self._cast = cast
        self._folder = folder
        self._timeout = timeout
        self._listeners = {
            role: self.enter_context(socket.create_server(("127.0.0.1", 0))) for role in cast
        }

    def start(self, role: str, profile: str = ML_DSA_44, **options: Any) -> Party:
        """Starts the implementation cast for `role`. `options` are fields of Settings."""
        files = self.pki.cert(profile, role), self.pki.key(profile, role), self.pki.ca(profile)
        seat = Seat(
            label=f"the {role} ({self._cast[role].name})",
            settings=Settings(*files, keylog=self._folder / f"{role}.keylog", **options),
            stderr=self._folder / f"{role}.stderr",
            timeout=self._timeout,
            log=self.transcript.append,
        )
        party = self.parties[role] = self._cast[role].start(seat)
        self.callback(party.dispose)
        # This runs first, to release a party whose connection was never accepted.
        self.callback(self._listeners[role].close)
        return party

    def publish(self, role: str) -> list[bytes]:
        party = self.parties[role]
        status, *words = (answer := party.ask("publish")).split()
        try:
            if status == "ok" and words:
                return [bytes.fromhex(word) for word in words]
        except ValueError:
            pass
        raise Failure(f"`ok` and records in hex from {party.seat.label}", answer[:80])

    def cache(self, role: str, record: bytes, expected: str = "ok") -> None:
        party = self.parties[role]
        answer = party.ask(f"cache {record.hex()}")
        if answer.split()[0] != expected:
            raise Failure(f"`{expected}` from {party.seat.label} for a key record", answer[:200])

    def hand_over(self, signer: str, verifier: str) -> None:
        for record in self.publish(signer):
            self.cache(verifier, record)

    def exchange(
        self,
        *expected: Expected,
        mutual: bool = True,
        link: Link = _PLAIN_LINK,
        data: bytes | None = None,
        further: Expected | None = None,
    ) -> list[Connection]:
        """Has the client connect once, and requires a connection for each of `expected`.

        More connections fail the case, unless `further` says what they may hold.
        """
        half = os.urandom(12).hex()
        data = data or f"{half}{half[::-1]}\n".encode()  # A palindrome, for s_server -rev.
        client = self.parties[CLIENT]
        carried: list[_Carried] = []
        try:
            client.send(f"connect {self._port(CLIENT)} {data.hex()}")
            while connection := self._accept(CLIENT):
                carried.append(_Carried())
                with connection:
                    self._carry(connection, mutual, link, carried[-1])
                if len(carried) == _MAX_CONNECTIONS:
                    raise Failure("at most one retry", f"{_MAX_CONNECTIONS} connections")
            answer = client.answer()
        finally:
            # Only now are both key logs complete. A failure's transcript needs the bytes too.
            seen = [self._decrypt(each, data) for each in carried]
        surplus = [further] * (len(seen) - len(expected)) if further else []
        self._judge([*expected, *surplus], seen, answer)
        return seen

    def key_log(self) -> str:
        logs = sorted(self._folder.glob("*.keylog"))
        return "\n".join(log.read_text(errors="replace") for log in logs)

    def _port(self, role: str) -> int:
        return int(self._listeners[role].getsockname()[1])

    def _accept(self, role: str) -> socket.socket | None:
        """The party's next connection, or None if it answers or ends instead."""
        listener, party = self._listeners[role], self.parties[role]
        sources: list[socket.socket | Party] = [listener, party]
        ready, _, _ = select.select(sources, [], [], self._timeout)
        if not ready:
            expected = f"a connection or an answer from {party.seat.label}"
            raise Failure(expected, f"nothing in {self._timeout:g} s (is its output flushed?)")
        return listener.accept()[0] if listener in ready else None

    def _carry(self, client: socket.socket, mutual: bool, link: Link, carried: _Carried) -> None:
        party = self.parties[SERVER]
        party.send(f"serve {self._port(SERVER)} {'mutual' if mutual else 'server-only'}")
        if not (server := self._accept(SERVER)):
            raise Failure(f"a connection from {party.seat.label}", f"only `{party.answer()[:200]}`")
        with server:
            relay(client, server, link, self._timeout, carried.chunks, self._listeners[CLIENT])
        carried.server_answer = party.answer()

    def _decrypt(self, carried: _Carried, data: bytes) -> Connection:
        events = decrypt(carried.chunks, parse_key_log(self.key_log()))
        reset = any(chunk.reset and chunk.sender == SERVER for chunk in carried.chunks)
        self.connections.append(Connection(events, data, carried.server_answer, reset))
        self.transcript.append(f"connection {len(self.connections)}:")
        self.transcript += [f"  {event}\n    {event.content.hex()}" for event in events]
        return self.connections[-1]

    def _judge(self, expected: list[Expected], seen: list[Connection], answer: str) -> None:
        number = len(self.connections) - len(seen)
        said = f"the client said `{answer[:300]}`"
        echoed = False
        for wanted, connection in zip(expected, seen, strict=False):
            number += 1
            try:
                found = connection.facts()
            except Refusal as error:
                raise Failure(f"well-formed TLS in connection {number}", str(error)) from error
            if difference := facts.differences(wanted, found):
                both = f"{said}, the server `{connection.server_answer[:300]}`"
                raise Failure(
                    f"in connection {number}, {difference[0]}", f"{difference[1]} ({both})"
                )
            echoed = found["data echoed"] == facts.YES
        if len(seen) != len(expected):
            raise Failure(f"{len(expected)} connection(s) from the client", f"{len(seen)} ({said})")
        if echoed != answer.startswith("ok"):
            raise Failure(f"`{'ok' if echoed else 'refused'}` from the client", answer[:300])
