"""What an endpoint keeps between connections, and the Looma decisions of a handshake."""

from dataclasses import dataclass, replace

from looma_interop.peer.batch import Batch
from looma_interop.peer.certificates import PLAIN_SCHEMES, Credential, Owner, Trust
from looma_interop.peer.conduct import Conduct
from looma_interop.peer.hint import ALL_ONES, Hint
from looma_interop.peer.messages import GREASE, Extension, Extensions, Message
from looma_interop.peer.settings import CERTIFICATE_REQUEST, Settings
from looma_interop.peer.signature import Type
from looma_interop.peer.verifier import Verifier
from looma_interop.peer.wire import Alert, require
from looma_interop.peer.wots import SUITES


@dataclass(frozen=True)
class Ticket:
    label: bytes
    psk: bytes
    age_add: int


class Identity:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.conduct = Conduct()
        self.credential = Credential.load(settings.cert, settings.key)
        self.trust = Trust(settings.ca)
        self.verifier = Verifier(self.trust, settings.quota)
        self.tickets: list[Ticket] = []
        self._batch: Batch | None = None
        self._next_index = 0
        self._send_hits = True

    @property
    def batch(self) -> Batch:
        """The batch that will sign next."""
        if not self._batch or self._next_index == 1 << self.settings.height:
            self._batch = Batch.generate(self.credential, self.settings.suite, self.settings.height)
            self._next_index, self._send_hits = 0, True
        return self._batch

    def stop_hits(self) -> None:
        """Sends no more hits from the current batch: protocol.md#recovery."""
        self._send_hits = False

    def schemes(self, *, looma: bool) -> list[int]:
        """The list for signature_algorithms: protocol.md#negotiation."""
        schemes = self.conduct.schemes or [self.settings.suite.scheme, *PLAIN_SCHEMES]
        return [GREASE] * self.conduct.grease + [s for s in schemes if looma or s not in SUITES]

    def hint_extension(self, message: Message) -> Extensions:
        """This endpoint's hint, if `message` is the place for it."""
        if self.conduct.hints is not None:
            scripted = self.conduct.hints.get(message)
            return {} if scripted is None else {Extension.LOOMA_CACHE_HINT: scripted}
        in_request = self.settings.hint_in == CERTIFICATE_REQUEST
        server_place = Message.CERTIFICATE_REQUEST if in_request else Message.ENCRYPTED_EXTENSIONS
        if not self.settings.hybrid or message not in (Message.CLIENT_HELLO, server_place):
            return {}
        client = message == Message.CLIENT_HELLO
        owner_id_s = b"" if client else self.credential.owner.owner_id
        hint = Hint.of(self.verifier.cached_batches(of_server=client), owner_id_s)
        if client and any(batch_id in hint for batch_id in self.verifier.refused_batches):
            hint = replace(hint, bloom=b"")  # No more hits from that batch: protocol.md#recovery.
        if self.settings.all_ones_hint:
            hint = replace(hint, bloom=ALL_ONES.bloom)
        return {Extension.LOOMA_CACHE_HINT: hint.encode()}

    def read_hint(self, extensions: Extensions) -> Hint | None:
        data = extensions.get(Extension.LOOMA_CACHE_HINT)
        return Hint.decode(data) if self.settings.hybrid and data is not None else None

    def choose_scheme(self, offered: list[int], *, looma: bool) -> int:
        plain, own = self.credential.owner.plain_scheme, self.settings.suite.scheme
        require(plain in offered, Alert.HANDSHAKE_FAILURE, f"scheme {plain:#06x} is not offered")
        return own if looma and own in offered else plain

    def sign(self, scheme: int, hint: Hint | None, message: bytes) -> tuple[int, bytes]:
        """The fields of CertificateVerify: protocol.md#choosing-the-type."""
        if scheme not in SUITES:
            return scheme, self.credential.key.sign(message)
        if self.conduct.sign:
            return self.conduct.sign(message)
        batch, type_ = self.batch, Type.DUAL
        if hint is not None:
            type_ = Type.HIT if self._send_hits and batch.header.batch_id in hint else Type.MISS
        self._next_index += 1
        return scheme, batch.sign(self._next_index - 1, type_, message).encode()

    def verify(
        self, offered: list[int], owner: Owner, message: bytes, scheme: int, signature: bytes
    ) -> None:
        fits = scheme in offered and (scheme in SUITES or scheme == owner.plain_scheme)
        require(fits, Alert.ILLEGAL_PARAMETER, f"scheme {scheme:#06x} was not offered for this key")
        if scheme in SUITES:
            self.verifier.verify(SUITES[scheme], owner, message, signature)
        else:
            require(owner.signed(message, signature), Alert.DECRYPT_ERROR, "bad plain signature")
