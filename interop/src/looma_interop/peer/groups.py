"""Key exchange. In X25519MLKEM768 the ML-KEM part comes first, in the shares and the secret."""

from enum import IntEnum

from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey, MLKEM768PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from looma_interop.peer.wire import Alert, Refusal

_X25519_BYTES = 32


class Group(IntEnum):
    X25519 = 0x001D
    X25519MLKEM768 = 0x11EC


class ClientShare:
    def __init__(self, group: Group) -> None:
        self.group = group
        self._x25519 = X25519PrivateKey.generate()
        self._kem = MLKEM768PrivateKey.generate() if group == Group.X25519MLKEM768 else None
        kem_share = self._kem.public_key().public_bytes_raw() if self._kem else b""
        self.share = kem_share + self._x25519.public_key().public_bytes_raw()

    def secret(self, server_share: bytes) -> bytes:
        try:
            if not self._kem:
                return _exchange(self._x25519, server_share)
            kem_secret = self._kem.decapsulate(server_share[:-_X25519_BYTES])
            return kem_secret + _exchange(self._x25519, server_share[-_X25519_BYTES:])
        except ValueError as error:
            raise Refusal(Alert.ILLEGAL_PARAMETER, f"bad key share: {error}") from error


def answer_share(group: Group, client_share: bytes) -> tuple[bytes, bytes]:
    """The server's share, and the shared secret."""
    key = X25519PrivateKey.generate()
    kem_secret = ciphertext = b""
    try:
        if group == Group.X25519MLKEM768:
            kem_key = MLKEM768PublicKey.from_public_bytes(client_share[:-_X25519_BYTES])
            kem_secret, ciphertext = kem_key.encapsulate()
            client_share = client_share[-_X25519_BYTES:]
        secret = kem_secret + _exchange(key, client_share)
    except ValueError as error:
        raise Refusal(Alert.ILLEGAL_PARAMETER, f"bad key share: {error}") from error
    return ciphertext + key.public_key().public_bytes_raw(), secret


def _exchange(key: X25519PrivateKey, share: bytes) -> bytes:
    return key.exchange(X25519PublicKey.from_public_bytes(share))
