"""The key schedule and record protection: RFC 8446, sections 7 and 5.2."""

import hashlib
import hmac
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from looma_interop.peer.wire import Alert, Refusal, require, uint, vector

PROTECTED_PREFIX = b"\x17\x03\x03"
_TAG_BYTES = 16
_ZEROS = bytes(32)


@dataclass(frozen=True)
class CipherSuite:
    aead: type[AESGCM] | type[ChaCha20Poly1305]
    key_bytes: int
    hash: hashes.HashAlgorithm

    def expand(self, secret: bytes, label: str, context: bytes, length: int) -> bytes:
        info = uint(2, length) + vector(1, b"tls13 " + label.encode()) + vector(1, context)
        return HKDFExpand(self.hash, length, info).derive(secret)


# The peer negotiates only the first. Two other implementations may agree on any.
AES_128_GCM_SHA256 = 0x1301
CIPHER_SUITES = {
    AES_128_GCM_SHA256: CipherSuite(AESGCM, 16, hashes.SHA256()),
    0x1302: CipherSuite(AESGCM, 32, hashes.SHA384()),
    0x1303: CipherSuite(ChaCha20Poly1305, 32, hashes.SHA256()),
}


def expand(secret: bytes, label: str, context: bytes) -> bytes:
    return CIPHER_SUITES[AES_128_GCM_SHA256].expand(secret, label, context, 32)


def finished(secret: bytes, transcript: bytes) -> bytes:
    key = expand(secret, "finished", b"")
    return hmac.digest(key, hashlib.sha256(transcript).digest(), "sha256")


class Schedule:
    """Starts at the early secret; `advance` moves to the handshake and then the master secret."""

    def __init__(self, psk: bytes | None) -> None:
        self._secret = hmac.digest(_ZEROS, psk or _ZEROS, "sha256")

    def advance(self, key_material: bytes = _ZEROS) -> None:
        self._secret = hmac.digest(self.derive("derived", b""), key_material, "sha256")

    def derive(self, label: str, transcript: bytes) -> bytes:
        return expand(self._secret, label, hashlib.sha256(transcript).digest())


def binder(psk: bytes, truncated_transcript: bytes) -> bytes:
    return finished(Schedule(psk).derive("res binder", b""), truncated_transcript)


class Protection:
    """The records of one direction under one traffic secret."""

    def __init__(self, secret: bytes, cipher_suite: int = AES_128_GCM_SHA256) -> None:
        suite = CIPHER_SUITES[cipher_suite]
        self._aead = suite.aead(suite.expand(secret, "key", b"", suite.key_bytes))
        self._iv = int.from_bytes(suite.expand(secret, "iv", b"", 12), "big")
        self._sequence = 0

    def seal(self, content_type: int, content: bytes) -> bytes:
        header = PROTECTED_PREFIX + uint(2, len(content) + 1 + _TAG_BYTES)
        body = self._aead.encrypt(self._nonce(), content + uint(1, content_type), header)
        self._sequence += 1
        return header + body

    def open(self, record: bytes) -> tuple[int, bytes]:
        try:
            inner = self._aead.decrypt(self._nonce(), record[5:], record[:5]).rstrip(b"\0")
        except InvalidTag:
            raise Refusal(Alert.BAD_RECORD_MAC, "a record does not decrypt") from None
        require(inner, Alert.UNEXPECTED_MESSAGE, "a record has no content type")
        self._sequence += 1
        return inner[-1], inner[:-1]

    def _nonce(self) -> bytes:
        return uint(12, self._iv ^ self._sequence)
