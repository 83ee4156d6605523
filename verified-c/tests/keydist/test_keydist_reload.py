"""KeyDist's own files change while it runs, and names may be SPIFFE IDs."""

import datetime
import signal
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from daemon_rig import PATIENCE, eventually
from keydist_rig import LOOMA, OPENSSL, KeyDist, Owner, fetch_body, name_topic
from looma_interop.peer.certificates import Credential
from looma_interop.runner.pki import ML_DSA_44

PEM = serialization.Encoding.PEM


class Authority:
    """A CA that goes on issuing, in place of the interop kit's."""

    def __init__(self, folder):
        self.folder = folder
        self.run("make-ca", "--name=Root", "--key=ca.key", "--cert=ca.crt")

    def run(self, *arguments):
        subprocess.run(
            [LOOMA.resolve(), *arguments], cwd=self.folder, check=True, capture_output=True
        )

    def issue(self, role, name):
        files = (f"--key={role}.key", f"--cert={role}.crt", "--ca-key=ca.key", "--ca-cert=ca.crt")
        self.run("make-cert", "--force", f"--name={name}", *files)
        return Owner(self, None, role)

    def ca(self, _profile=None):
        return self.folder / "ca.crt"

    def cert(self, _profile, role):
        return self.folder / f"{role}.crt"

    def key(self, _profile, role):
        return self.folder / f"{role}.key"

    def credential(self, _profile, role):
        return Credential.load(self.cert(None, role), self.key(None, role))

    def shorten(self, role, seconds):
        """Signs the certificate again, with that long to live."""
        old = x509.load_pem_x509_certificate(self.cert(None, role).read_bytes())
        end = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=seconds)
        builder = x509.CertificateBuilder(
            old.issuer,
            old.subject,
            old.public_key(),
            2,
            old.not_valid_before_utc,
            end,
            list(old.extensions),
        )
        key = serialization.load_pem_private_key((self.folder / "ca.key").read_bytes(), None)
        self.cert(None, role).write_bytes(builder.sign(key, None).public_bytes(PEM))


@pytest.fixture
def mesh(tmp_path):
    made = Authority(tmp_path)
    made.issue("server", "keydist.test")
    return made


@pytest.fixture
def start_in(mesh, cleanup):
    return lambda *options, **files: KeyDist(mesh, ":memory:", options, cleanup, files=files)


def shown_certificate(keydist, owner):
    command = [OPENSSL, "s_client", "-connect", keydist.address, *owner.files]
    return subprocess.run(
        command, input="", capture_output=True, text=True, timeout=PATIENCE, check=False
    ).stdout


def test_spiffe_id_is_a_topic_and_its_path_keeps_its_case(start_in, mesh):
    owner = mesh.issue("pay", "spiffe://a.test/Pay")
    client = start_in().connect(owner)
    record = client.store(owner.record())
    assert client.fetch([name_topic("spiffe://a.test/Pay")]).records == (record,)
    assert client.fetch([name_topic("spiffe://a.test/pay")]).records == ()


def test_new_certificate_is_shown_and_open_connections_go_on(start_in, mesh):
    keydist, owner = start_in(), mesh.issue("pay", "pay.test")
    client = keydist.connect(owner)
    client.store(owner.record())
    mesh.issue("server", "renewed.test")
    eventually(lambda: "renewed.test" in shown_certificate(keydist, owner))
    failures = keydist.metric("reload_failures_total")
    mesh.cert(None, "server").write_text("-----BEGIN CERT")
    keydist.process.send_signal(signal.SIGHUP)
    eventually(lambda: keydist.metric("reload_failures_total") > failures)
    assert "renewed.test" in shown_certificate(keydist, owner)
    client.store(owner.record())


@pytest.mark.parametrize("way", ["deny", "ca"])
def test_distrust_ends_a_waiting_connection_and_no_other(start_in, mesh, authority, alice, way):
    cas, deny = mesh.folder / "cas.crt", mesh.folder / "deny"
    cas.write_text(mesh.ca().read_text() + authority.ca(ML_DSA_44).read_text())
    deny.write_text("")
    keydist, honest = start_in("--deny", deny, ca=cas), mesh.issue("pay", "pay.test")
    thief, other = keydist.connect(alice), keydist.connect(honest)
    thief.send("/v1/key-fetch", fetch_body([alice.id], other.fetch([]), wait=30))
    eventually(lambda: keydist.metric("waiting_fetches") == 1)
    if way == "deny":
        deny.write_text(alice.id.hex())
    else:
        cas.write_text(mesh.ca().read_text())
    assert thief.is_hung_up_on()
    assert f"alert number {44 if way == 'deny' else 48}" in thief.process.stderr.read().decode()
    assert keydist.connect(alice).is_hung_up_on()
    other.store(honest.record())
    assert keydist.metric("connections_revoked_total") == 1


def test_expired_certificate_gives_503_until_it_is_replaced(start_in, mesh):
    keydist = start_in()
    assert 89 * 86400 < keydist.metric("certificate_seconds_left") <= 90 * 86400

    def has_expired():
        if keydist.metric("reloads_total") == 0:
            mesh.shorten("server", 3)
            keydist.process.send_signal(signal.SIGHUP)
        return keydist.logged("certificate has expired; replace")

    eventually(has_expired)
    assert (keydist.get("/health")[0], keydist.metric("certificate_seconds_left")) == (503, 0)
    assert "expired" in start_in().refusal()
    mesh.issue("server", "keydist.test")
    eventually(lambda: keydist.logged("healthy again"))
    assert keydist.get("/health")[0] == 200
    assert keydist.logged("certificate has expired; replace") == 1
