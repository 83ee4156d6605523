"""The record layer over a socket: RFC 8446, section 5."""

import socket
from contextlib import suppress
from enum import IntEnum

from looma_interop.peer.schedule import Protection
from looma_interop.peer.wire import Alert, Refusal, name_of, require, split, uint, vector

MAX_RECORD = 1 << 14
RECORD_HEADER, MESSAGE_HEADER = 5, 4


class Content(IntEnum):
    CHANGE_CIPHER_SPEC = 20
    ALERT = 21
    HANDSHAKE = 22
    APPLICATION_DATA = 23


class AlertReceived(Exception):
    def __init__(self, alert: int, protected: bool) -> None:
        super().__init__(f"received {name_of(Alert, alert)}{'' if protected else ' in plaintext'}")
        self.alert = alert
        self.protected = protected


def plaintext_record(content_type: Content, content: bytes) -> bytes:
    return uint(1, content_type) + b"\x03\x03" + vector(2, content)


def encode_alert(alert: Alert) -> bytes:
    return bytes([1 if alert == Alert.CLOSE_NOTIFY else 2, alert])


def pop_record(buffer: bytearray) -> bytes | None:
    return _pop(buffer, RECORD_HEADER, 2)


def pop_message(buffer: bytearray) -> bytes | None:
    return _pop(buffer, MESSAGE_HEADER, 3)


def _pop(buffer: bytearray, header: int, width: int) -> bytes | None:
    """Removes the first frame, if all of it is there. Its header ends in its length."""
    size = header + int.from_bytes(buffer[header - width : header], "big")
    if len(buffer) < size:
        return None
    first = bytes(buffer[:size])
    del buffer[:size]
    return first


class Channel:
    """Handshake messages that are queued together share records of at most `record_size` bytes."""

    def __init__(self, connection: socket.socket, record_size: int) -> None:
        self.socket = connection
        self._record_size = record_size
        self._read: Protection | None = None
        self._write: Protection | None = None
        self._received = bytearray()
        self._messages_in = bytearray()
        self._messages_out = b""
        self._outgoing = bytearray()

    def read_with(self, secret: bytes) -> None:
        require(not self._messages_in, Alert.UNEXPECTED_MESSAGE, "a record spans a change of keys")
        self._read = Protection(secret)

    def write_with(self, secret: bytes) -> None:
        self._seal_messages()
        self._write = Protection(secret)

    def queue_message(self, message: bytes) -> None:
        self._messages_out += message

    def queue_raw(self, data: bytes) -> None:
        self._seal_messages()
        self._outgoing += data

    def flush(self) -> None:
        self._seal_messages()
        outgoing, self._outgoing = self._outgoing, bytearray()
        self.socket.sendall(outgoing)

    def send(self, content_type: Content, content: bytes) -> None:
        self._seal_messages()
        self._seal(content_type, content, MAX_RECORD)
        self.flush()

    def close(self, alert: Alert | None) -> None:
        """Half-closes and drains, so that no reset overtakes the alert: protocol.md#recovery."""
        with suppress(OSError):
            if alert is not None:
                self.send(Content.ALERT, encode_alert(alert))
            self.socket.shutdown(socket.SHUT_WR)
            while self.socket.recv(MAX_RECORD):
                pass

    def receive(self) -> tuple[Content, bytes]:
        """The next whole handshake message, or the next piece of application data."""
        while (message := pop_message(self._messages_in)) is None:
            content_type, content, protected = self._receive_record()
            if content_type == Content.HANDSHAKE and protected == bool(self._read):
                self._messages_in += content
            elif content_type == Content.ALERT and len(content) == 2:
                raise AlertReceived(content[1], protected)
            elif content_type == Content.APPLICATION_DATA and protected:
                return Content.APPLICATION_DATA, content
            elif (content_type, content, protected) != (Content.CHANGE_CIPHER_SPEC, b"\1", False):
                raise Refusal(Alert.UNEXPECTED_MESSAGE, f"a stray record of type {content_type}")
        return Content.HANDSHAKE, message

    def _receive_record(self) -> tuple[int, bytes, bool]:
        while (record := pop_record(self._received)) is None:
            if not (data := self.socket.recv(4 * MAX_RECORD)):
                raise EOFError("the stream ended")
            self._received += data
        content_type, content, protected = record[0], record[RECORD_HEADER:], False
        if self._read and content_type == Content.APPLICATION_DATA:
            (content_type, content), protected = self._read.open(record), True
        require(len(content) <= MAX_RECORD, Alert.RECORD_OVERFLOW, "a record is too long")
        return content_type, content, protected

    def _seal_messages(self) -> None:
        self._seal(Content.HANDSHAKE, self._messages_out, self._record_size)
        self._messages_out = b""

    def _seal(self, content_type: Content, content: bytes, size: int) -> None:
        seal = self._write.seal if self._write else plaintext_record
        for fragment in split(content, size):
            self._outgoing += seal(content_type, fragment)
