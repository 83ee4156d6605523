"""Limits, timeouts and authentication, on each store."""

import contextlib
import os
import select
import signal
import time
from collections import Counter

import pytest
from daemon_rig import eventually
from keydist_rig import Owner, fetch_body
from looma_interop.runner.pki import UNTRUSTED


def test_client_needs_a_certificate_of_the_ca(start, authority):
    keydist = start()
    for owner, alert in ((None, "116"), (Owner(authority, UNTRUSTED, "client"), "48")):
        client = keydist.connect(owner)
        client.send("/health")
        assert client.is_hung_up_on()
        assert f"alert number {alert}" in client.process.stderr.read().decode()
    assert keydist.metric("handshakes_failed_total") == 2


def test_plain_http_gets_no_answer(start):
    connection = start("--timeout", 1).connect_tcp()
    connection.sendall(b"GET /health HTTP/1.1\r\n\r\n")
    assert not connection.recv(100).startswith(b"HTTP")


@pytest.mark.parametrize("option", ["--owner-records", "--owner-bytes"])
def test_owner_over_its_share_costs_others_nothing(start, option, alice, bob):
    keydist = start(option, 2 if option == "--owner-records" else 2 * len(alice.record()))
    client = keydist.connect(alice)
    client.store(alice.record())
    client.store(alice.record())
    status, text = client.upload(alice.record())
    assert (status, option in text) == (429, True)
    assert keydist.metric(f'limit_reached_total{{limit="{option}"}}') == 1
    assert keydist.metric("over_limit_total") == 1
    keydist.connect(bob).store(bob.record())


def test_owner_at_its_limit_can_still_supersede(start, alice):
    client = start("--owner-records", 8).connect(alice)
    for epoch in range(10):
        client.store(alice.record(signer_id=b"replica1", epoch=epoch))


def test_uploads_that_come_together_are_answered_as_if_in_turn(start, alice):
    keydist = start("--owner-records", 9, "--threads", 1)
    clients = [keydist.connect(alice) for _ in range(10)]
    assert all(client.fetch([]).records == () for client in clients)

    def upload_together(records):
        keydist.process.send_signal(signal.SIGSTOP)
        for client, record in zip(clients, records, strict=True):
            client.send("/v1/key-update", bytes(2) + record)
        time.sleep(0.1)  # The answers are the same for any that come later.
        keydist.process.send_signal(signal.SIGCONT)
        return Counter(client.read()[1].split()[0] for client in clients)

    twice = [record for record in (alice.record() for _ in range(5)) for _ in range(2)]
    assert upload_together(twice) == {b"stored": 5, b"known": 5}
    assert set(clients[0].fetch([alice.id]).records) == set(twice)
    assert upload_together([alice.record() for _ in clients]) == {b"stored": 4, b"KeyDist": 6}
    assert len(clients[0].fetch([alice.id]).records) == 9


def test_whole_store_has_a_limit(start, alice, bob):
    keydist = start("--max-bytes", len(alice.record()))
    keydist.connect(alice).store(alice.record())
    status, text = keydist.connect(bob).upload(bob.record())
    assert (status, "--max-bytes" in text) == (429, True)


def test_rates_are_limited_for_each_owner_over_all_its_connections(start, alice, bob):
    keydist = start("--owner-uploads", 1, "--owner-fetches", 1)
    first, second, other = (keydist.connect(owner) for owner in (alice, alice, bob))
    first.store(alice.record())
    first.fetch([])
    assert second.upload(alice.record())[0] == 429
    assert second.request("/v1/key-fetch", fetch_body([]))[0] == 429
    other.store(bob.record())
    assert other.fetch([bob.id]).records


def test_largest_fetch_is_served_and_a_larger_body_refused(start, alice):
    client = start().connect(alice)
    record = client.store(alice.record())
    topics = [alice.id, *(os.urandom(32) for _ in range(16383))]
    assert client.fetch(topics).records == (record,)
    assert client.request("/v1/key-fetch", fetch_body([*topics, bytes(32)]))[0] == 413


def test_large_reply_arrives_whole_before_a_close(start, alice):
    client = start().connect(alice)
    large = alice.batch(12)
    records = [client.store(large.with_header(epoch=i).record.encode()) for i in range(8)]
    client.send("/v1/key-fetch", fetch_body([alice.id]), "Connection: close\r\n")
    assert list(client.read_delivery().records) == records
    assert client.is_hung_up_on()


def test_owner_has_a_limit_of_connections(start, alice, bob):
    keydist = start("--owner-connections", 1)
    first = keydist.connect(alice)
    first.fetch([])
    assert keydist.connect(alice).is_hung_up_on()
    assert keydist.metric('limit_reached_total{limit="--owner-connections"}') == 1
    eventually(lambda: keydist.logged(f"owner {alice.id[:4].hex()}... has too many connections"))
    assert keydist.connect(bob).request("/health")[0] == 200
    first.close()
    eventually(lambda: keydist.metric("connections") == 1)
    assert keydist.connect(alice).request("/health")[0] == 200


def test_silent_strangers_give_way_to_an_endpoint(start, alice):
    keydist = start("--max-connections", 3, "--timeout", 3600)
    strangers = [keydist.connect_tcp() for _ in range(6)]
    assert strangers[0].recv(1) == b""
    assert keydist.connect(alice).request("/health")[0] == 200
    eventually(lambda: keydist.metric("connections") == 3)


def test_silent_and_idle_clients_time_out(start, alice):
    assert start("--timeout", 1).connect_tcp().recv(1) == b""
    keydist = start("--idle-timeout", 1, "--timeout", 3600)
    assert keydist.connect(alice).is_hung_up_on()
    assert keydist.metric("timeouts_total") == 1


def test_request_that_trickles_times_out(start, alice):
    keydist = start("--timeout", 1, "--idle-timeout", 3600)
    client = keydist.connect(alice)

    client.socket.sendall(b"GET /")

    def trickle():
        with contextlib.suppress(ConnectionError):
            client.socket.sendall(b"G")
        return select.select([client.socket], [], [], 0.1)[0]

    eventually(trickle)
    assert client.is_hung_up_on()
    assert keydist.metric("timeouts_total") == 1


def test_client_that_never_reads_is_dropped(start, alice):
    keydist = start("--timeout", 2, "--idle-timeout", 3600)
    uploader = keydist.connect(alice)
    large = alice.batch(12)
    for epoch in range(8):
        uploader.store(large.with_header(epoch=epoch).record.encode())
    body = fetch_body([alice.id])
    request = b"POST /v1/key-fetch HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
    uploader.socket.sendall(request * 150)
    eventually(lambda: keydist.metric("connections") == 0)
    assert keydist.metric("fetches_total") < 150
