"""Carries one connection between a client and a server, and keeps every byte."""

import selectors
import socket
import struct
import time
from contextlib import suppress
from dataclasses import dataclass

from looma_interop.peer.handshake import CLIENT, SERVER, other
from looma_interop.peer.wire import split
from looma_interop.runner.verdict import Failure

_MAX_BYTES = 1 << 24


@dataclass(frozen=True)
class Link:
    """What the network does."""

    trickle: bool = False  # Writes one byte at a time.
    reset_client: bool = False  # Turns the server's end of stream into a reset.


@dataclass(frozen=True)
class Chunk:
    """Bytes from one side. Empty ones end its stream."""

    sender: str
    data: bytes
    reset: bool = False


def relay(
    client: socket.socket,
    server: socket.socket,
    link: Link,
    timeout: float,
    chunks: list[Chunk],
    listener: socket.socket | None = None,
) -> None:
    """Appends to `chunks` until both sides have closed.

    A client that retries on `listener` need not have closed its first connection.
    """
    sockets = {CLIENT: client, SERVER: server}
    deadline, total = time.monotonic() + timeout, 0
    with selectors.DefaultSelector() as selector:
        for role, connection in sockets.items():
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.settimeout(timeout)
            selector.register(connection, selectors.EVENT_READ, role)
        still_open = set(sockets)
        while still_open:
            ready = [key.data for key, _ in selector.select(deadline - time.monotonic())]
            if not ready or total > _MAX_BYTES:
                came = f"the {' and the '.join(sorted(still_open))} still connected"
                raise Failure("the connection to end", f"{came} after {timeout:g} s or 16 MiB")
            if ready == [None]:
                return
            for role in filter(None, ready):
                chunks.append(chunk := _read(role, sockets[role]))
                total += len(chunk.data)
                if chunk.data:
                    _write(sockets[other(role)], chunk.data, link)
                    continue
                if role == SERVER and link.reset_client:
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    return
                still_open.remove(role)
                selector.unregister(sockets[role])
                with suppress(OSError):
                    sockets[other(role)].shutdown(socket.SHUT_WR)
                if role == SERVER and listener:
                    selector.register(listener, selectors.EVENT_READ, None)


def _read(role: str, connection: socket.socket) -> Chunk:
    try:
        return Chunk(role, connection.recv(1 << 17))
    except ConnectionError:
        return Chunk(role, b"", reset=True)


def _write(connection: socket.socket, data: bytes, link: Link) -> None:
    with suppress(OSError):  # The receiver has gone. Reading from it shows how.
        for piece in split(data, 1 if link.trickle else len(data)):
            connection.sendall(piece)
