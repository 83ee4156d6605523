"""HTTP on both ports, how connections end, and what strangers can hold."""

import contextlib
import re
import subprocess
from pathlib import Path

import pytest
from daemon_rig import PATIENCE, eventually
from keydist_rig import LOOMA, OPENSSL, end, fetch_body


@pytest.fixture
def keydist(start_on):
    return start_on(":memory:", "--timeout", 3600)


def exchange(keydist, request):
    connection = keydist.connect_tcp(keydist.monitor)
    connection.sendall(request)
    with connection.makefile("rb") as reply:
        return reply.read()


def test_head_is_get_without_the_body(keydist, alice):
    last = b"GET /health?probe=1 HTTP/1.1\r\nConnection: close\r\n\r\n"
    head, get, body = exchange(keydist, b"HEAD /health HTTP/1.1\r\n\r\n" + last).split(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200 ")
    assert (head + b"\r\nConnection: close", body) == (get, b"ok\n")

    client = keydist.connect(alice)
    client.socket.sendall(b"HEAD /health HTTP/1.1\r\n\r\n" + last)
    assert client.stream.read() == b"\r\n\r\n".join((head, get, body))


def test_monitor_answers_odd_requests_and_closes(keydist):
    for request, status in (
        (b"GET /health HTTP/1.0\r\n\r\n", 200),
        (b"GET http://keydist/health HTTP/1.0\r\n\r\n", 200),
        (b"GET /" + b"a" * 1000 + b" HTTP/1.0\r\n\r\n", 404),
        (b"DELETE /health HTTP/1.1\r\n\r\n", 501),
        (b"POST /health HTTP/1.1\r\nContent-Length: 1\r\n\r\nx", 413),
        (b"POST /health HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n", 413),
        (b"GET /health HTTP/1.1\r\nContent-Length: 0\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
        (b"GET /health HTTP/1.1\r\nA: " + b"a" * 9000 + b"\r\n\r\n", 400),
        (b"\x16\x03\x01\x02\x00", 400),
    ):
        assert exchange(keydist, request).startswith(b"HTTP/1.1 %d " % status), request[:40]


def test_body_may_come_in_chunks_and_after_continue(keydist, alice):
    client, body = keydist.connect(alice), fetch_body([alice.id])
    record = client.store(alice.record())
    head = b"POST /v1/key-fetch HTTP/1.1\r\nTransfer-Encoding: chunked\r\n"
    client.socket.sendall(head + b"Expect: 100-continue\r\n\r\n")
    assert client.stream.readline() + client.stream.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
    for piece in (body[:5], body[5:], b""):
        client.socket.sendall(b"%x\r\n%s\r\n" % (len(piece), piece))
    assert client.read_delivery().records == (record,)


def test_monitor_keeps_64_connections_and_the_oldest_gives_way(keydist):
    idle = [keydist.connect_tcp(keydist.monitor) for _ in range(80)]
    assert [connection.recv(1) for connection in idle[:16]] == [b""] * 16
    idle[16].sendall(b"GET /health HTTP/1.1\r\n\r\n")
    assert idle[16].recv(12) == b"HTTP/1.1 200"
    assert keydist.get("/health")[0] == 200


@pytest.mark.parametrize("way", ["asked", "malformed", "idle", "stopped"])
def test_connection_ends_with_close_notify(start_on, cleanup, alice, way):
    keydist = start_on(":memory:", "--idle-timeout", 1 if way == "idle" else 3600)
    command = [OPENSSL, "s_client", "-connect", keydist.address, "-quiet", "-state", *alice.files]
    pipe = subprocess.PIPE
    client = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
    cleanup.callback(end, client)
    more = {"asked": b"Connection: close\r\n", "malformed": b"?\r\n"}.get(way, b"")
    client.stdin.write(b"GET /health HTTP/1.1\r\n%s\r\n" % more)
    client.stdin.flush()
    if way == "stopped":
        assert client.stdout.readline().startswith(b"HTTP/1.1 200")
        keydist.stop()
    assert b"alert read:warning:close notify" in client.communicate(timeout=PATIENCE)[1]


def peak_megabytes(process):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1e3
    )


def test_unfinished_handshakes_share_a_budget_of_memory(keydist, alice):
    """Each is most of a ClientHello of 290,000 bytes: 140 MB in all."""
    hello = (b"\x01" + (290000).to_bytes(3, "big")).ljust(17 * 16384, b"\0")
    records = b"".join(b"\x16\x03\x03\x40\x00" + hello[i << 14 : (i + 1) << 14] for i in range(17))
    before = peak_megabytes(keydist.process)
    silent = keydist.connect_tcp()
    for _ in range(500):
        with contextlib.suppress(ConnectionError):
            keydist.connect_tcp().sendall(records)
    eventually(lambda: keydist.metric("connections") < 100)
    assert keydist.connect(alice).request("/health")[0] == 200
    silent.setblocking(False)
    with pytest.raises(BlockingIOError):
        silent.recv(1)
    if "asan" not in LOOMA.parts:
        assert peak_megabytes(keydist.process) - before < 64
