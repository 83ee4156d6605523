"""The peer as a library: each method that a shim's command needs."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from looma_interop.peer.channel import AlertReceived, Channel
from looma_interop.peer.client import Client
from looma_interop.peer.identity import Identity
from looma_interop.peer.server import Server
from looma_interop.peer.wire import BAD_OFFLINE_SIG, Alert, Refusal

# Every way in which a connection can fail without a fault in this program.
FAILURES = (Refusal, AlertReceived, EOFError, OSError)


def dial(port: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def serve(identity: Identity, connection: socket.socket, *, mutual: bool) -> None:
    server = Server(identity, connection, mutual=mutual)
    with _closing(server.channel):
        server.run()


def connect(identity: Identity, port: int, data: bytes) -> None:
    """Has `data` echoed, with the one retry of protocol.md#recovery."""
    try:
        _attempt(identity, port, data, looma=True)
    except FAILURES as failure:
        if not allows_retry(failure):
            raise
        if isinstance(failure, AlertReceived):
            identity.stop_hits()
        _attempt(identity, port, data, looma=False)


def allows_retry(failure: Exception) -> bool:
    if isinstance(failure, AlertReceived):
        return failure.alert == BAD_OFFLINE_SIG and failure.protected
    return isinstance(failure, Refusal) and failure.alert == BAD_OFFLINE_SIG


def _attempt(identity: Identity, port: int, data: bytes, *, looma: bool) -> None:
    client = Client(identity, dial(port), looma=looma)
    with _closing(client.channel):
        client.run(data)


@contextmanager
def _closing(channel: Channel) -> Iterator[None]:
    """Ends the connection with the alert that its outcome calls for."""
    alert = None
    try:
        yield
        alert = Alert.CLOSE_NOTIFY
    except Refusal as refusal:
        alert = refusal.alert
        raise
    finally:
        channel.close(alert)
        channel.socket.close()
