"""The ways in which a case can make the peer unusual, or wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field

from looma_interop.peer.channel import MAX_RECORD, Channel
from looma_interop.peer.messages import Message


@dataclass
class Conduct:
    """The defaults are an honest and ordinary peer."""

    # Makes the scheme and the signature from CertificateVerify's input, wherever the peer would
    # have signed with Looma. The plain retry stays honest.
    sign: Callable[[bytes], tuple[int, bytes]] | None = None
    # Replaces the list in signature_algorithms.
    schemes: list[int] | None = None
    # Replaces the hint: the extension's bytes, by the message that carries them.
    hints: dict[Message, bytes] | None = None
    # The same for version 2. With either, no other hint is sent.
    tag_hints: dict[Message, bytes] | None = None
    # A server sends those even if the client did not send the extension.
    hints_unasked: bool = False
    # Asks for the marker, with these bytes in the extension.
    marker: bytes | None = None
    # Signs under marked code points alone.
    marked: bool = False
    # Replaces the entries of Certificate, except in the plain retry.
    entries: list[bytes] | None = None
    # Adds reserved values to every list that must ignore them (RFC 8701).
    grease: bool = False
    # Sends a session id and ChangeCipherSpec (RFC 8446, appendix D.4).
    middlebox: bool = False
    # The most handshake bytes in one record.
    record_size: int = MAX_RECORD
    # A server puts this in a HelloRetryRequest.
    cookie: bytes = b""
    # A client offers its newest ticket.
    resume: bool = False
    # A client answers CertificateRequest with no certificate.
    anonymous: bool = False
    # Each connection takes the next of these, and runs it once the data has passed: in a server
    # instead of the echo, in a client instead of close_notify.
    endings: list[Callable[[Channel], None]] = field(default_factory=list)
    # A client runs this instead of the echo. It is given a way to write, and a way to read.
    talk: Callable[[Callable[[bytes], None], Callable[[], bytes]], None] | None = None
