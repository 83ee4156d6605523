"""Long-term keys and their X.509 chains."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa
from cryptography.x509 import verification

from looma_interop.peer.wire import Alert, Refusal, require

SERVER_NAME = "localhost"
ML_DSA_44, ML_DSA_65, ML_DSA_87 = PLAIN_SCHEMES = (0x0904, 0x0905, 0x0906)

PrivateKey = mldsa.MLDSA44PrivateKey | mldsa.MLDSA65PrivateKey | mldsa.MLDSA87PrivateKey
PublicKey = mldsa.MLDSA44PublicKey | mldsa.MLDSA65PublicKey | mldsa.MLDSA87PublicKey


@dataclass(frozen=True)
class Owner:
    """The holder of a long-term key."""

    key: PublicKey

    @property
    def owner_id(self) -> bytes:
        encoding = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        return hashlib.sha256(self.key.public_bytes(*encoding)).digest()

    @property
    def plain_scheme(self) -> int:
        if isinstance(self.key, mldsa.MLDSA44PublicKey):
            return ML_DSA_44
        return ML_DSA_65 if isinstance(self.key, mldsa.MLDSA65PublicKey) else ML_DSA_87

    def signed(self, message: bytes, signature: bytes) -> bool:
        try:
            self.key.verify(signature, message)
        except InvalidSignature:
            return False
        return True


@dataclass(frozen=True)
class Credential:
    """A long-term key with its chain in DER, its own certificate first."""

    key: PrivateKey
    chain: list[bytes]

    @staticmethod
    def load(cert: Path, key: Path) -> "Credential":
        private_key = serialization.load_pem_private_key(key.read_bytes(), None)
        if not isinstance(private_key, PrivateKey):
            raise ValueError(f"{key} is not an ML-DSA key")
        chain = x509.load_pem_x509_certificates(cert.read_bytes())
        return Credential(private_key, [c.public_bytes(serialization.Encoding.DER) for c in chain])

    @property
    def owner(self) -> Owner:
        return Owner(self.key.public_key())


class Trust:
    """Validates chains against the roots in a PEM file."""

    def __init__(self, ca: Path) -> None:
        roots = verification.Store(x509.load_pem_x509_certificates(ca.read_bytes()))
        self._policy = verification.PolicyBuilder().store(roots)

    def validate(self, chain: list[bytes], role: str | None) -> Owner:
        """The owner of a chain fit for `role`: "server" (SERVER_NAME), "client", or None (any)."""
        missing = Alert.CERTIFICATE_REQUIRED if role == "client" else Alert.DECODE_ERROR
        require(chain, missing, "there is no certificate")
        try:
            first, *issuers = map(x509.load_der_x509_certificate, chain)
            self._verifier(role).verify(first, issuers)
        except (ValueError, verification.VerificationError) as error:
            raise Refusal(Alert.BAD_CERTIFICATE, f"the chain is not valid: {error}") from error
        key = first.public_key()
        if not isinstance(key, PublicKey):
            raise Refusal(Alert.UNSUPPORTED_CERTIFICATE, "the certificate's key is not ML-DSA")
        return Owner(key)

    def _verifier(
        self, role: str | None
    ) -> verification.ServerVerifier | verification.ClientVerifier:
        if role == "server":
            return self._policy.build_server_verifier(x509.DNSName(SERVER_NAME))
        if role == "client":
            return self._policy.build_client_verifier()
        return self._policy.extension_policies(
            ca_policy=verification.ExtensionPolicy.webpki_defaults_ca(),
            ee_policy=verification.ExtensionPolicy.permit_all(),
        ).build_client_verifier()
