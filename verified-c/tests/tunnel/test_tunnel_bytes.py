"""What the two applications see: their bytes, half-closes, resets and back-pressure."""

import contextlib
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from daemon_rig import eventually
from tunnel_rig import (
    Service,
    connect,
    is_reset,
    looma,
    own,
    read_exactly,
    read_to_end,
    reset,
    side,
    talk,
)


def send_and_end(connection, data):
    connection.sendall(data)
    connection.shutdown(socket.SHUT_WR)


@pytest.mark.parametrize("unix", [False, True], ids=["tcp", "unix"])
def test_megabytes_cross_in_both_directions_at_once(start, unix):
    pair = start(path="target.sock", client=["--listen=unix:near.sock"]) if unix else start()
    near, far = pair.open()
    up, down = os.urandom(5_000_001), os.urandom(3_000_001)
    with ThreadPoolExecutor(4) as pool:
        sent = pool.submit(send_and_end, near, up), pool.submit(send_and_end, far, down)
        assert list(pool.map(read_to_end, (far, near))) == [up, down]
        assert [each.result() for each in sent] == [None, None]
    eventually(lambda: pair.client.metric("connections") + pair.server.metric("connections") == 0)
    assert pair.server.metric("received_bytes_total") == len(up) + 4
    assert pair.server.metric("sent_bytes_total") == len(down) + 4
    assert pair.server.metric('signatures_total{way="accepted",kind="miss"}') == 1
    assert pair.server.log + pair.client.log == []


def test_many_connections_keep_their_own_bytes(start):
    pair = start()
    nears = [pair.dial() for _ in range(100)]
    for number, near in enumerate(nears):
        send_and_end(near, b"%d" % number)
    for _ in nears:
        with pair.accept() as far:
            far.sendall(read_to_end(far) + b"!")
    assert [read_to_end(near) for near in nears] == [b"%d!" % i for i in range(100)]


@pytest.mark.parametrize("first", [0, 1], ids=["client", "target"])
def test_half_close_leaves_the_other_direction_open(start, first):
    ends = start().open()
    closer, other = ends[first], ends[1 - first]
    send_and_end(closer, b"last")
    assert read_to_end(other) == b"last"
    other.sendall(b"more")
    assert read_exactly(closer, 4) == b"more"
    other.close()
    assert read_to_end(closer) == b""


@pytest.mark.parametrize("first", [0, 1], ids=["client", "target"])
def test_reset_by_one_application_reaches_the_other(start, first):
    pair = start()
    ends = pair.open()
    reset(ends[first])
    assert is_reset(ends[1 - first])
    beside, beyond = (pair.server, pair.client) if first else (pair.client, pair.server)
    assert (beside.failures("application_reset"), beyond.failures("peer_cut")) == (1, 1)


def test_reset_after_a_half_close_frees_both_tunnels(start):
    pair = start()
    near, far = pair.open()
    near.shutdown(socket.SHUT_WR)
    assert read_to_end(far) == b""
    reset(near)
    eventually(lambda: pair.client.metric("connections") + pair.server.metric("connections") == 0)


@pytest.mark.parametrize("victim", ["client", "server"])
def test_death_of_a_tunnel_is_a_reset_on_both_sides(start, victim):
    pair = start()
    near, far = pair.open()
    getattr(pair, victim).kill()
    assert (is_reset(near), is_reset(far)) == (True, True)


@pytest.mark.parametrize("harm", ["end", "alter"])
def test_stream_that_is_cut_or_altered_on_its_way_is_a_reset(start, cleanup, harm):
    pair = start()
    middle = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    pair.client = side(cleanup, "client", f"--connect=127.0.0.1:{middle.getsockname()[1]}")
    near = pair.dial()
    left = cleanup.enter_context(middle.accept()[0])
    right = cleanup.enter_context(connect(pair.server.address))

    def carry(source, sink):
        try:
            while data := source.recv(1 << 16):
                sink.sendall(data)
        except OSError:
            return

    with ThreadPoolExecutor(2) as pool:
        pool.submit(carry, left, right), pool.submit(carry, right, left)
        try:
            far = pair.accept()
            talk(near, far)
            for end in (left, right):
                if harm == "end":
                    end.shutdown(socket.SHUT_WR)
                else:
                    end.sendall(b"\x17\x03\x03\x00\x20" + bytes(32))
            assert (is_reset(near), is_reset(far)) == (True, True)
        finally:
            pair.client.stop(), pair.server.stop()


def test_reader_that_stalls_holds_back_the_writer_and_nobody_else(start):
    pair = start(server=["--threads=1"], client=["--threads=1"])
    near, far = pair.open()
    near.settimeout(1)
    block, written = bytes(1 << 16), 0
    with contextlib.suppress(TimeoutError):
        while written < 200 << 20:
            written += near.send(block)
    assert written < 200 << 20
    pair.open()
    near.close()
    assert len(read_to_end(far)) == written


def test_idle_connection_is_reset_and_a_busy_one_is_not(start):
    pair = start(server=["--idle-timeout=3"])
    busy, idle = pair.open(), pair.open()

    def has_timed_out():
        talk(*busy)
        return pair.server.failures("idle_timeout") == 1

    eventually(has_timed_out)
    assert [is_reset(end) for end in idle] == [True, True]
    talk(*busy)


def test_sigterm_refuses_new_connections_and_lets_open_ones_finish(start):
    pair = start(server=["--drain-timeout=3600"])
    near, far = pair.open()
    pair.server.process.send_signal(signal.SIGTERM)
    eventually(lambda: pair.server.get("/health") == (503, "draining\n"))
    eventually(lambda: not accepts(pair.server.address))
    talk(near, far)
    send_and_end(near, b"up"), send_and_end(far, b"down")
    assert (read_to_end(far), read_to_end(near)) == (b"up", b"down")
    assert pair.server.finish() == 0


def accepts(address):
    try:
        connect(address).close()
    except ConnectionError:
        return False
    return True


def test_what_outlasts_the_drain_is_reset(start):
    pair = start(client=["--drain-timeout=1"])
    near, far = pair.open()
    began = time.monotonic()
    pair.client.stop()
    assert time.monotonic() - began > 0.9
    assert (is_reset(near), is_reset(far)) == (True, True)


def test_target_that_is_down_gives_a_reset_and_503_until_it_is_back(start):
    pair = start(path="target.sock")
    assert pair.server.get("/health") == (200, "ok\n")
    Path("target.sock").rename("away.sock")
    assert pair.is_refused()
    status, text = pair.server.get("/health")
    assert (status, "cannot connect to unix:target.sock" in text) == (503, True)
    assert pair.server.failures("connect") == 1
    Path("away.sock").rename("target.sock")
    eventually(lambda: pair.server.get("/health")[0] == 200)


def test_server_that_is_silent_or_gone_gives_a_reset(start, cleanup):
    pair = start()
    silent = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    address = f"--connect=127.0.0.1:{silent.getsockname()[1]}"
    pair.client = side(cleanup, "client", address, "--timeout=1")
    assert pair.is_refused()
    assert pair.client.failures("handshake_timeout") == 1
    silent.shutdown(socket.SHUT_RDWR)
    assert pair.is_refused()
    assert pair.client.failures("connect") == 1


def test_unix_socket_is_taken_over_only_from_the_dead(start, cleanup):
    pair = start(client=["--listen=unix:near.sock"])
    options = [f"--connect={pair.server.address}", "--ca=ca.crt", *own("web")]
    for path in ("near.sock", "web.crt"):
        result = looma("tunnel", "client", f"--listen=unix:{path}", *options)
        assert (result.returncode, "in use" in result.stderr, Path(path).exists()) == (
            2,
            True,
            True,
        )
    pair.client.kill()
    side(cleanup, "client", "--listen=unix:near.sock", options[0]).stop()
    assert not Path("near.sock").exists()


def test_idle_strangers_block_nobody(start, cleanup):
    pair = start(server=["--max-connections=50", "--timeout=3600"])
    first = pair.open()
    strangers = [cleanup.enter_context(connect(pair.server.address)) for _ in range(200)]
    strangers[-1].sendall(b"\x16\x03\x01")
    pair.open()
    talk(*first)
    eventually(lambda: pair.server.failures("evicted") == 152)


def test_client_at_its_limit_lets_connections_wait(start):
    pair = start(client=["--max-connections=1"])
    near, far = pair.open()
    waiting = pair.dial()
    talk(near, far)
    assert pair.client.metric("connections_total") == 1
    near.close(), far.close()
    talk(waiting, pair.accept())


def test_idle_sockets_do_not_stall_the_echo_server(cleanup):
    options = ("--listen=127.0.0.1:0", "--timeout=3600", "--height=4")
    server = Service(cleanup, "server", *own("db"), *options, monitored=False)
    for _ in range(300):
        cleanup.enter_context(connect(server.address))
    assert looma("client", "--connect", server.address, "--ca=ca.crt").stdout == "hello\n"
