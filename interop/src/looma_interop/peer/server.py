"""The server's side of one connection."""

import os
import socket
from contextlib import suppress

from looma_interop.peer import messages
from looma_interop.peer.channel import AlertReceived, Content
from looma_interop.peer.groups import Group, answer_share
from looma_interop.peer.handshake import CLIENT, SERVER, Handshake
from looma_interop.peer.identity import Identity, Ticket
from looma_interop.peer.messages import (
    ClientHello,
    Extension,
    Extensions,
    Message,
    ServerHello,
    encode_extensions,
    needed,
    read_codes,
)
from looma_interop.peer.schedule import AES_128_GCM_SHA256, binder
from looma_interop.peer.wire import Alert, Refusal, require, uint, vector

_TICKET_LIFETIME = 600


class Server(Handshake):
    def __init__(self, identity: Identity, connection: socket.socket, *, mutual: bool) -> None:
        super().__init__(SERVER, identity, connection)
        self._mutual = mutual

    def run(self) -> None:
        hello, group = self._receive_hellos()
        self.hinting.read(hello.extensions)
        scheme = self.identity.choose_scheme(hello.extensions, looma=True)
        psk = self.accept_ticket(hello)
        share, shared_secret = answer_share(group, _shares(hello)[group])
        extensions: Extensions = {Extension.KEY_SHARE: uint(2, group) + vector(2, share)}
        if psk:
            extensions[Extension.PRE_SHARED_KEY] = uint(2, 0)
        self._send_hello(hello, os.urandom(32), extensions)
        self.send_change_cipher_spec()
        self.start_encryption(psk, shared_secret)

        hints = self.hinting.write(Message.ENCRYPTED_EXTENSIONS, mutual=self._mutual)
        if not self.conduct.hints_unasked:
            hints = {type_: data for type_, data in hints.items() if type_ in hello.extensions}
        self.send(Message.ENCRYPTED_EXTENSIONS, encode_extensions(hints))
        offered = self._request_certificate() if self._mutual and not psk else None
        if not psk:
            self.authenticate(scheme, hello.extensions)
        self.send_finished()
        secrets = self.application_secrets()
        self.channel.write_with(secrets[SERVER])

        if offered is not None:
            self.check_authentication(offered)
        self.check_finished()
        self.channel.read_with(secrets[CLIENT])
        if self.identity.settings.tickets and not self._mutual:
            self._issue_ticket()
        with suppress(AlertReceived, EOFError, ConnectionError):
            self._echo()

    def may_resume(self) -> bool:
        """A ticket says nothing about who the client is."""
        return not self._mutual

    def accept_ticket(self, hello: ClientHello) -> bytes | None:
        if Extension.PRE_SHARED_KEY not in hello.extensions or not self.may_resume():
            return None
        offer = needed(hello.extensions, Extension.PRE_SHARED_KEY)
        label = offer.nested(2).vector(2)
        truncated = self.transcript[: -offer.remaining]
        for ticket in self.identity.tickets:
            if ticket.label == label:
                right = offer.nested(2).vector(1) == binder(ticket.psk, truncated)
                require(right, Alert.DECRYPT_ERROR, "the binder is wrong")
                return ticket.psk
        return None

    def _receive_hello(self) -> ClientHello:
        hello = ClientHello.decode(self.expect(Message.CLIENT_HELLO))
        versions = read_codes(needed(hello.extensions, Extension.SUPPORTED_VERSIONS), 1)
        require(0x0304 in versions, Alert.PROTOCOL_VERSION, "TLS 1.3 is not offered")
        shared = AES_128_GCM_SHA256 in hello.cipher_suites
        require(shared, Alert.HANDSHAKE_FAILURE, "TLS_AES_128_GCM_SHA256 is not offered")
        self.client_random = hello.random
        return hello

    def _receive_hellos(self) -> tuple[ClientHello, Group]:
        """The ClientHello that counts, after a HelloRetryRequest if one is needed."""
        hello = self._receive_hello()
        offered = read_codes(needed(hello.extensions, Extension.SUPPORTED_GROUPS), 2)
        group = next((group for group in self.identity.settings.groups if group in offered), None)
        if group is None:
            raise Refusal(Alert.HANDSHAKE_FAILURE, "there is no group in common")
        request: Extensions = {}
        if group not in _shares(hello):
            request[Extension.KEY_SHARE] = uint(2, group)
        if self.conduct.cookie:
            request[Extension.COOKIE] = vector(2, self.conduct.cookie)
        if request:
            self.hash_first_hello(len(self.transcript))
            self._send_hello(hello, messages.RETRY_RANDOM, request)
            hello = self._receive_hello()
            alert, cookie = Alert.ILLEGAL_PARAMETER, hello.extensions.get(Extension.COOKIE)
            require(group in _shares(hello), alert, "the second ClientHello lacks the key share")
            require(cookie == request.get(Extension.COOKIE), alert, "the cookie is not echoed")
        return hello, group

    def _send_hello(self, hello: ClientHello, random: bytes, extensions: Extensions) -> None:
        extensions = {Extension.SUPPORTED_VERSIONS: messages.TLS_1_3, **extensions}
        answer = ServerHello(random, hello.session_id, AES_128_GCM_SHA256, extensions)
        self.send(Message.SERVER_HELLO, answer.encode())

    def _request_certificate(self) -> list[int]:
        offered = self.identity.schemes(looma=True)
        extensions = {
            **self.grease(),
            Extension.SIGNATURE_ALGORITHMS: messages.encode_codes(2, offered),
            **self.hinting.write(Message.CERTIFICATE_REQUEST),
            **self.marker_request(),
        }
        self.send(Message.CERTIFICATE_REQUEST, vector(1, b"") + encode_extensions(extensions))
        return offered

    def _issue_ticket(self) -> None:
        ticket = Ticket(os.urandom(16), self.resumption_psk(b""), int.from_bytes(os.urandom(4)))
        self.identity.tickets.append(ticket)
        times = uint(4, _TICKET_LIFETIME) + uint(4, ticket.age_add)
        body = times + vector(1, b"") + vector(2, ticket.label) + encode_extensions(self.grease())
        self.channel.queue_message(messages.frame(Message.NEW_SESSION_TICKET, body))

    def _echo(self) -> None:
        while True:
            content_type, content = self.channel.receive()
            is_data = content_type == Content.APPLICATION_DATA
            require(is_data, Alert.UNEXPECTED_MESSAGE, "a handshake message after the handshake")
            if self.conduct.endings:
                self.conduct.endings.pop(0)(self.channel)
                return
            self.channel.send(Content.APPLICATION_DATA, content)


def _shares(hello: ClientHello) -> dict[int, bytes]:
    entries = needed(hello.extensions, Extension.KEY_SHARE).nested(2)
    shares = {}
    while entries.remaining:
        group = entries.uint(2)
        shares[group] = entries.vector(2)
    return shares
