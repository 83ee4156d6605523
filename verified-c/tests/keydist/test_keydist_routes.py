"""KeyUpdate and KeyFetch, on each store."""

import time
from dataclasses import replace

from daemon_rig import eventually
from keydist_rig import Owner, fetch_body, name_topic
from looma_interop.runner.pki import UNTRUSTED


def test_upload_reaches_those_who_ask_for_its_owner(start, alice, bob):
    keydist = start()
    record = keydist.connect(alice).store(alice.record())
    fetcher = keydist.connect(bob)
    assert fetcher.fetch([alice.id]).records == (record,)
    assert fetcher.fetch([bob.id]).records == ()
    assert fetcher.fetch([]).records == ()


def test_name_gives_the_records_of_every_owner_of_it_once(start, alice, bob, carol):
    keydist = start()
    records = tuple(keydist.connect(owner).store(owner.record()) for owner in (alice, carol, bob))
    assert keydist.connect(bob).fetch([name_topic("client.test"), alice.id]).records == records[:2]


def test_fetch_gives_only_what_is_new_for_each_topic(start, alice, bob):
    keydist = start()
    uploader, fetcher = keydist.connect(alice), keydist.connect(bob)
    of_bob = fetcher.store(bob.record())
    uploader.store(alice.record())
    first = fetcher.fetch([alice.id])
    assert fetcher.fetch([alice.id], first).records == ()
    second = uploader.store(alice.record())
    assert fetcher.fetch({alice.id: first.cursor, bob.id: 0}, first).records == (of_bob, second)


def test_cursor_of_another_store_counts_for_nothing(start, alice):
    client = start().connect(alice)
    record = client.store(alice.record())
    foreign = replace(client.fetch([alice.id]), store_id=b"12345678")
    assert client.fetch([alice.id], foreign).records == (record,)


def test_groups_decide_who_gets_a_record(start, alice, bob, carol):
    keydist = start()
    uploader = keydist.connect(alice)
    for_bob = uploader.store(alice.record(group_id=bob.id))
    named = uploader.store(alice.record(group_id=b"auditors"), [alice.id, carol.id])
    as_bob, as_carol = keydist.connect(bob), keydist.connect(carol)
    seen = as_bob.fetch([alice.id])
    assert seen.records == (for_bob,)
    assert as_carol.fetch([alice.id]).records == (named,)

    uploader.store(named, [bob.id])
    assert as_bob.fetch([alice.id], seen).records == (named,)
    assert as_carol.fetch([alice.id]).records == ()


def test_fetch_waits_for_the_next_record_that_is_for_it(start, alice, bob, carol):
    keydist = start()
    uploader, fetcher = keydist.connect(alice), keydist.connect(bob)
    fetcher.send("/v1/key-fetch", fetch_body([alice.id], fetcher.fetch([]), wait=30))
    eventually(lambda: keydist.metric("waiting_fetches") == 1)
    uploader.store(alice.record(group_id=carol.id))
    record = uploader.store(alice.record())
    assert fetcher.read_delivery().records == (record,)


def test_wait_ends_with_its_time_or_the_next_request_or_the_connection(start, alice):
    keydist = start()
    client = keydist.connect(alice)
    now, started = client.fetch([]), time.monotonic()
    assert client.fetch([alice.id], now, wait=1).records == ()
    assert time.monotonic() - started > 0.9

    client.send("/v1/key-fetch", fetch_body([alice.id], now, wait=30))
    eventually(lambda: keydist.metric("waiting_fetches") == 1)
    client.send("/health")
    assert client.read_delivery().records == ()
    assert client.read() == (200, b"ok\n")

    client.send("/v1/key-fetch", fetch_body([alice.id], now, wait=30))
    eventually(lambda: keydist.metric("waiting_fetches") == 1)
    client.close()
    eventually(lambda: keydist.metric("connections") == 0)


def test_long_backlog_comes_in_pages_with_nothing_lost(start, alice):
    client = start().connect(alice)
    large = alice.batch(12)
    records = [large.with_header(signer_id=bytes([i] * 8)).record.encode() for i in range(20)]
    records += [alice.record() for _ in range(80)]
    for record in records:
        client.store(record)
    pages = [client.fetch([alice.id])]
    while pages[-1].records:
        pages.append(client.fetch([alice.id], pages[-1]))
    assert [record for page in pages for record in page.records] == records
    assert max(len(page.records) for page in pages) == 64
    assert max(sum(map(len, page.records)) for page in pages) <= 2**20


def test_bad_upload_is_answered_with_its_cause_and_not_stored(start, authority, alice, bob):
    keydist = start()
    client, now = keydist.connect(alice), int(time.time())
    good = alice.batch().record
    stranger = Owner(authority, UNTRUSTED, "client")
    for record, members, status, cause in (
        (good.encode()[:-1], [], 400, "record"),
        (good.encode() + b"\0", [], 400, "record"),
        (b"", [], 400, "1 to 409,600 bytes"),
        (good.encode(), [b"short"], 400, "32-byte members"),
        (good.encode(), [bob.id] * 257, 400, "at most 256 members"),
        (replace(good, leaves=good.leaves[::-1]).encode(), [], 422, "leaves"),
        (replace(good, sig_lt=good.sig_lt[::-1]).encode(), [], 422, "long-term"),
        (replace(good, chain=bob.credential.chain).encode(), [], 422, "owner"),
        (alice.record(valid_from=now - 100, valid_to=now - 1), [], 422, "expired"),
        (alice.record(valid_from=now, valid_to=now + 86401), [], 422, "lifetime"),
        (stranger.record(), [], 422, "CA"),
        (bob.record(), [], 403, "only from its owner"),
        (alice.record(group_id=b"auditors"), [], 422, "needs members"),
        (good.encode(), [bob.id], 422, "only a named group"),
    ):
        got_status, text = client.upload(record, members)
        assert (got_status, cause in text) == (status, True), text
    assert keydist.metric("records") == 0
    client.store(good.encode())


def test_bad_request_is_answered_with_its_cause(start, alice, bob):
    client = start().connect(alice)
    pair = fetch_body([alice.id, bob.id])
    for route, body, status, cause in (
        ("/v1/key-fetch", pair[:-1], 400, b"40-byte interests"),
        ("/v1/key-fetch", pair[:12] + pair[52:] + pair[12:52], 400, b"ascending"),
        ("/v1/key-fetch", fetch_body([], wait=31), 400, b"30 seconds"),
        ("/v1/key-fetch", None, 405, b"POST"),
        ("/health", b"x", 405, b"GET"),
        ("/v2/key-fetch", pair, 404, b"no such route"),
    ):
        got_status, text = client.request(route, body)
        assert (got_status, cause in text) == (status, True), text


def test_same_upload_twice_is_stored_once(start, alice):
    client = start().connect(alice)
    record = client.store(alice.record())
    seen = client.fetch([alice.id])
    assert client.upload(record) == (200, "known")
    assert client.fetch([alice.id], seen).records == ()


def test_only_the_latest_eight_of_each_signer_and_group_stay(start, alice):
    keydist = start()
    client = keydist.connect(alice)
    replica = client.store(alice.record(signer_id=b"replica2"))
    other_group = client.store(alice.record(signer_id=b"replica1", group_id=alice.id))
    series = [client.store(alice.record(signer_id=b"replica1", epoch=i)) for i in range(11)]
    assert client.upload(series[0]) == (200, "superseded")
    assert client.fetch([alice.id]).records == (replica, other_group, *series[3:])
    keydist.stop()
    again = start()
    assert (again.metric("records"), again.metric("records_reclaimed_total")) == (10, 0)


def test_expired_record_is_reclaimed(start, alice):
    keydist = start()
    client = keydist.connect(alice)
    lasting = client.store(alice.record())
    eventually(lambda: client.upload(alice.record(valid_to=int(time.time()) + 2))[0] == 200)
    eventually(lambda: keydist.metric("records_reclaimed_total") == 1)
    assert client.fetch([alice.id]).records == (lasting,)
    assert keydist.metric("record_bytes") == len(lasting)


def test_acknowledged_upload_and_cursors_survive_kill_9(start, alice):
    keydist = start()
    client = keydist.connect(alice)
    first = client.store(alice.record())
    seen = client.fetch([alice.id])
    second = client.store(alice.record())
    keydist.kill()
    client = start().connect(alice)
    assert client.fetch([alice.id]).records == (first, second)
    assert client.fetch([alice.id], seen).records == (second,)


def test_processes_share_a_store(start, alice, bob):
    one, other = start(), start()
    fetcher = other.connect(bob)
    fetcher.send("/v1/key-fetch", fetch_body([alice.id], fetcher.fetch([]), wait=30))
    eventually(lambda: other.metric("waiting_fetches") == 1)
    record = one.connect(alice).store(alice.record())
    seen = fetcher.read_delivery()
    assert seen.records == (record,)
    assert other.connect(alice).upload(record) == (200, "known")
    assert one.connect(bob).fetch([alice.id], seen).records == ()


def test_sigterm_answers_the_waiting_and_exits_cleanly(start, alice):
    keydist = start()
    client = keydist.connect(alice)
    client.send("/v1/key-fetch", fetch_body([alice.id], client.fetch([]), wait=30))
    eventually(lambda: keydist.metric("waiting_fetches") == 1)
    keydist.stop()
    assert client.read_delivery().records == ()


def test_health_and_metrics_are_on_both_ports_and_records_on_one(start, alice):
    keydist = start()
    client = keydist.connect(alice)
    client.store(alice.record())
    assert keydist.get("/health") == (200, "ok\n")
    assert keydist.get("/v1/key-fetch")[0] == 404
    status, metrics = client.request("/metrics")
    assert status == 200
    assert b"# TYPE looma_keydist_uploads_stored_total counter\n" in metrics
    assert b"\nlooma_keydist_uploads_stored_total 1\n" in metrics
