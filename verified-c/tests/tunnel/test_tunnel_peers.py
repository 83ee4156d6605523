"""Who may connect, what the target is told, and files that change."""

import hashlib
import re
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from daemon_rig import PATIENCE, eventually
from tunnel_rig import (
    DB,
    LOOMA,
    OPENSSL,
    WEB,
    Service,
    connect,
    is_reset,
    issue,
    looma,
    own,
    read_exactly,
    side,
    talk,
)

README = Path(__file__).parents[3] / "README.md"


def owner_id(path):
    key = x509.load_pem_x509_certificate(Path(path).read_bytes()).public_key()
    return hashlib.sha256(
        key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    ).digest()


def read_proxy_header(far):
    """From HAProxy's proxy-protocol.txt, section 2.2. Gives the addresses, and (type, value)."""
    head = read_exactly(far, 16)
    assert head[:14] == b"\r\n\r\n\0\r\nQUIT\n\x21\x11"
    rest = read_exactly(far, int.from_bytes(head[14:]))
    addresses, rest, fields = rest[:12], rest[12:], []
    while rest:
        end = 3 + int.from_bytes(rest[1:3])
        fields.append((rest[0], rest[3:end]))
        rest = rest[end:]
    return addresses, fields


def test_proxy_header_names_the_peer_and_comes_before_its_bytes(start):
    pair = start(server=["--proxy-protocol"])
    pair.dial().sendall(b"first")
    far = pair.accept()
    addresses, fields = read_proxy_header(far)
    assert addresses[:8] == socket.inet_aton("127.0.0.1") * 2
    assert int.from_bytes(addresses[10:]) == int(pair.server.address.split(":")[1])
    assert fields == [
        (0x20, b"\x07\0\0\0\0\x21\0\x07TLSv1.3"),
        (0xE1, owner_id("web.crt")),
        (0xE0, b"web.test"),
        (0xE0, WEB.encode()),
    ]
    assert read_exactly(far, 5) == b"first"


@pytest.mark.parametrize(
    ("options", "refuser", "alert"),
    [
        ({"server": [f"--allow={WEB.lower()}", "--allow=other.test"]}, "server", "access_denied"),
        ({"server": ["--ca=other.crt"]}, "server", "unknown_ca"),
        ({"client": ["--ca=other.crt"]}, "client", "unknown_ca"),
        ({"client": [f"--name={WEB}"]}, "client", "bad_certificate"),
    ],
)
def test_refusal_is_a_reset_is_counted_by_cause_and_never_reaches_the_target(
    start, options, refuser, alert
):
    pair = start(**options)
    assert pair.is_refused()
    for name, tunnel in (("server", pair.server), ("client", pair.client)):
        way = "sent" if name == refuser else "received"
        eventually(lambda tunnel=tunnel, way=way: tunnel.failures(alert, way) == 1)
        eventually(lambda tunnel=tunnel: tunnel.logged(alert) == 1)
    pair.target.setblocking(False)
    with pytest.raises(BlockingIOError):
        pair.target.accept()


def test_allowed_peer_gets_through(start):
    start(server=["--allow=other.test", f"--allow={WEB}"]).open()


def test_stock_openssl_gets_the_hybrid_key_exchange_and_needs_a_certificate(start):
    pair = start()
    command = [OPENSSL, "s_client", "-connect", pair.server.address, "-CAfile", "ca.crt", "-brief"]
    for more in (["-cert", "web.crt", "-key", "web.key"], ["-ign_eof"]):
        result = subprocess.run(
            [*command, *more], input=b"hi", capture_output=True, timeout=PATIENCE, check=False
        )
        assert b"X25519MLKEM768" in result.stderr
    assert read_exactly(pair.accept(), 2) == b"hi"
    assert pair.server.failures("certificate_required", "sent") == 1


def test_client_offers_the_hybrid_key_exchange_first(cleanup):
    server = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    client = side(cleanup, "client", f"--connect=127.0.0.1:{server.getsockname()[1]}")
    with connect(client.address), server.accept()[0] as far:
        hello = read_exactly(far, int.from_bytes(read_exactly(far, 5)[3:]))
    assert bytes.fromhex("11ec") + (1184 + 32).to_bytes(2) in hello  # the group, and its share


def test_key_logs_of_the_two_sides_agree(start):
    start(server=["--keylog=server.log"], client=["--keylog=client.log"]).open()
    ours, theirs = (sorted(Path(f"{x}.log").read_text().splitlines()) for x in ("server", "client"))
    assert (len(ours), ours) == (4, theirs)


def test_new_certificates_and_a_new_ca_drop_no_connection(start):
    Path("cas.crt").write_text(Path("ca.crt").read_text())
    pair = start(server=["--ca=cas.crt", "--proxy-protocol"], client=["--ca=cas.crt"])

    def open_connection():
        near, far = pair.dial(), pair.accept()
        peer = dict(read_proxy_header(far)[1])[0xE1]
        talk(near, far)
        return near, far, peer

    *old, old_peer = open_connection()
    Path("cas.crt").write_text(Path("ca.crt").read_text() + Path("other.crt").read_text())
    eventually(lambda: pair.client.metric("reloads_total") * pair.server.metric("reloads_total"))
    issue("web", WEB, ca="other"), issue("db", DB, ca="other")
    pair.client.process.send_signal(signal.SIGHUP)
    eventually(lambda: open_connection()[2] == owner_id("web.crt") != old_peer)
    eventually(lambda: any("reloaded" in x and "db.crt" in x for x in pair.server.log))
    new = open_connection()[:2]

    failures = pair.server.metric("reload_failures_total")
    Path("db.crt").write_text("-----BEGIN CERT")
    eventually(lambda: pair.server.metric("reload_failures_total") > failures)
    open_connection(), talk(*old)

    Path("cas.crt").write_text(Path("other.crt").read_text())
    assert [is_reset(end) for end in old] == [True, True]
    talk(*new)


def test_denied_key_ends_its_open_connections(start):
    Path("deny").write_text("")
    pair = start(server=["--deny=deny"])
    near, far = pair.open()
    Path("deny").write_text(owner_id("web.crt").hex() + "\n")
    assert (is_reset(near), is_reset(far), pair.is_refused()) == (True, True, True)
    assert pair.server.failures("no_longer_trusted") == 1
    assert 89 * 86400 < pair.server.metric("certificate_seconds_left") <= 90 * 86400


def test_keydist_brings_hits(start, cleanup):
    options = ("--ca=ca.crt", "--store=:memory:", "--listen=127.0.0.1:0")
    joined = [f"--keydist={Service(cleanup, 'keydist', *own('db'), *options).address}"]
    pair = start(server=joined, client=joined)

    def has_hits():
        for end in pair.open():
            end.close()
        name = 'signatures_total{{way="{}",kind="hit"}}'
        return all(pair.server.metric(name.format(way)) for way in ("sent", "accepted"))

    eventually(has_hits)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sideways", "`server` or `client`"),
        ("server --listen=127.0.0.1:0 --target=unix:t", "--ca is required"),
        (
            "server --listen=127.0.0.1:0 --ca=ca.crt",
            "--target is required; see looma tunnel server",
        ),
        ("server --listen=unix:l --target=unix:t --ca=ca.crt", "only a plain side"),
        ("server --listen=127.0.0.1:0 --target=8080 --ca=ca.crt", "is not HOST:PORT"),
        ("server --listen=127.0.0.1:0 --target=unix: --ca=ca.crt", "1 to 107 bytes"),
        ("client --listen=127.0.0.1:0 --connect=unix:s --ca=ca.crt", "--connect takes"),
    ],
)
@pytest.mark.usefixtures("cleanup")
def test_bad_usage_exits_2(arguments, cause):
    result = looma("tunnel", *arguments.split(), *own("db"))
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def test_the_readmes_lines_work(cleanup, tmp_path, monkeypatch):
    """Only the ports are changed, for ones that are free."""
    block = next(x for x in README.read_text().split("```") if "looma tunnel server" in x)
    (tmp_path / "readme").mkdir()
    monkeypatch.chdir("readme")
    target = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    target.settimeout(PATIENCE)
    ports = {re.search(r"--target \S+:(\d+)", block)[1]: target.getsockname()[1]}
    for line in block.replace("\\\n", "").splitlines()[1:]:
        program, *arguments = shlex.split(line, comments=True)
        assert program == LOOMA.name
        if arguments[-1] != "&":
            assert looma(*arguments).returncode == 0
            continue
        own_port = re.search(r"--listen \S+:(\d+)", line)[1]
        arguments = [
            re.sub(r":(\d+)$", lambda x: f":{ports.get(x[1], 0)}", x) for x in arguments[:-1]
        ]
        last = Service(cleanup, *arguments, monitored=False)
        ports[own_port] = last.address.split(":")[1]
    with connect(last.address) as near, target.accept()[0] as far:
        talk(near, far)


def test_proxy_header_over_ipv6(start):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    pair = start(server=["--proxy-protocol", "--listen=[::1]:0"])
    pair.dial()
    header = read_exactly(pair.accept(), 16 + 36)
    assert (header[13], header[16:48]) == (0x21, socket.inet_pton(socket.AF_INET6, "::1") * 2)
    assert int.from_bytes(header[50:]) == int(pair.server.address.rpartition(":")[2])
