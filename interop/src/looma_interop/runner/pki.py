"""Throw-away certificates for one run."""

import datetime
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from looma_interop.peer.certificates import SERVER_NAME, Credential, PrivateKey
from looma_interop.peer.handshake import CLIENT, SERVER

# Each profile has a server's and a client's chain.
ML_DSA_44, ML_DSA_65 = "ml-dsa-44", "ml-dsa-65"
THREE_ML_DSA_87 = "three-ml-dsa-87"  # A leaf under two intermediates, with a root of its own.
OTHER_OWNER = "other-owner"  # The same root and names as ML_DSA_44, and other keys.
OTHER_NAME = "other-name"
UNTRUSTED = "untrusted"

_DAY = datetime.timedelta(days=1)
_PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class _Holder:
    key: PrivateKey
    name: x509.Name
    chain: list[x509.Certificate]  # Its own first, and the root last.


class Pki:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True)
        small, large = mldsa.MLDSA44PrivateKey, mldsa.MLDSA87PrivateKey
        root = _issue(small.generate(), "Interop root", None)
        stranger = _issue(small.generate(), "Unknown root", None)
        deep = deep_root = _issue(large.generate(), "Interop deep root", None)
        for name in ("Interop intermediate 1", "Interop intermediate 2"):
            deep = _issue(large.generate(), name, deep)
        for profile, algorithm, issuer, trusted in (
            (ML_DSA_44, small, root, root),
            (ML_DSA_65, mldsa.MLDSA65PrivateKey, root, root),
            (THREE_ML_DSA_87, large, deep, deep_root),
            (OTHER_OWNER, small, root, root),
            (OTHER_NAME, small, root, root),
            (UNTRUSTED, small, stranger, root),
        ):
            self.ca(profile).write_bytes(trusted.chain[0].public_bytes(_PEM))
            for role, name in ((SERVER, SERVER_NAME), (CLIENT, "client.test")):
                subject = "other.test" if profile == OTHER_NAME else name
                self._save(profile, role, _issue(algorithm.generate(), subject, issuer, role))

    def ca(self, profile: str) -> Path:
        return self.folder / f"{profile}-ca.crt"

    def cert(self, profile: str, role: str) -> Path:
        return self.folder / f"{profile}-{role}.crt"

    def key(self, profile: str, role: str) -> Path:
        return self.folder / f"{profile}-{role}.key"

    def credential(self, profile: str, role: str) -> Credential:
        return Credential.load(self.cert(profile, role), self.key(profile, role))

    def _save(self, profile: str, role: str, holder: _Holder) -> None:
        chain = b"".join(certificate.public_bytes(_PEM) for certificate in holder.chain[:-1])
        self.cert(profile, role).write_bytes(chain)
        form = serialization.PrivateFormat.PKCS8
        self.key(profile, role).touch(mode=0o600)
        self.key(profile, role).write_bytes(
            holder.key.private_bytes(_PEM, form, serialization.NoEncryption())
        )


def _issue(key: PrivateKey, name: str, issuer: _Holder | None, role: str | None = None) -> _Holder:
    """A certificate for `role`, or a CA's if there is none. With no issuer it is a root."""
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
    issuer = issuer or _Holder(key, subject, [])
    now, is_ca = datetime.datetime.now(datetime.UTC), role is None
    usage = x509.KeyUsage(
        digital_signature=not is_ca,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=is_ca,
        crl_sign=is_ca,
        encipher_only=False,
        decipher_only=False,
    )
    issuer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer.key.public_key())
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer.name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _DAY)
        .not_valid_after(now + 30 * _DAY)
        .add_extension(x509.BasicConstraints(is_ca, None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(issuer_id, critical=False)
    )
    if not is_ca:
        oids = ExtendedKeyUsageOID
        purpose = x509.ExtendedKeyUsage([oids.SERVER_AUTH if role == SERVER else oids.CLIENT_AUTH])
        names = x509.SubjectAlternativeName([x509.DNSName(name)])
        builder = builder.add_extension(purpose, critical=False).add_extension(names, False)
    return _Holder(key, subject, [builder.sign(issuer.key, None), *issuer.chain])
