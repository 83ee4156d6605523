"""Stores that go back in time, Sentinel, and TLS to the store."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
from daemon_rig import eventually
from keydist_rig import OPENSSL, REDIS, VALKEY, Valkey, end, fetch_body, reserve_port

BOTH = pytest.mark.parametrize("program", [VALKEY, REDIS], ids=["valkey", "redis"])


def check_rollback_is_noticed(keydist, owner, save, restore):
    client, fetcher = keydist.connect(owner), keydist.connect(owner)
    kept = client.store(owner.record())
    save()
    lost = client.store(owner.record())
    before = fetcher.fetch([owner.id])
    fetcher.send("/v1/key-fetch", fetch_body([owner.id], before, wait=30))
    eventually(lambda: keydist.metric("waiting_fetches") == 1)
    restore()
    after = fetcher.read_delivery()
    assert (after.store_id != before.store_id, after.records) == (True, (kept,))
    eventually(lambda: client.upload(kept) == (200, "known"))
    client.store(lost)
    assert keydist.metric("store_rollbacks_total") == 1


@BOTH
def test_restart_from_an_old_snapshot(start_on, tmp_path, cleanup, alice, program):
    server = Valkey(tmp_path, cleanup, program=(program,))

    def restart():
        end(server.process)
        server.start()

    check_rollback_is_noticed(start_on(server.url), alice, lambda: server.call("SAVE"), restart)


def test_database_restored_from_a_backup_and_written_to_since(start_on, tmp_path, alice):
    keydist = start_on(tmp_path / "keydist.db")
    with (
        closing(sqlite3.connect(tmp_path / "keydist.db", timeout=60)) as live,
        closing(sqlite3.connect(":memory:")) as backup,
    ):

        def restore():
            backup.execute("INSERT INTO log VALUES (1 << 52, x'00', x'00')")
            backup.commit()
            backup.backup(live)

        check_rollback_is_noticed(keydist, alice, lambda: live.backup(backup), restore)


def test_restart_that_loses_nothing_keeps_the_cursors(start_on, valkey, alice):
    keydist = start_on(valkey.url)
    client = keydist.connect(alice)
    client.store(alice.record())
    before = client.fetch([alice.id])
    valkey.call("SAVE")
    end(valkey.process)
    eventually(lambda: keydist.get("/health")[0] == 503)
    valkey.start()
    eventually(lambda: keydist.get("/health")[0] == 200)
    after = client.fetch([alice.id], before)
    assert (after.store_id, after.records) == (before.store_id, ())


def test_what_another_process_supersedes_is_no_loss(start, alice):
    one, other = start(), start()
    first, second = one.connect(alice), other.connect(alice)
    first.store(alice.record(signer_id=b"replica1", epoch=0))
    before = first.fetch([])
    for epoch in range(1, 12):
        second.store(alice.record(signer_id=b"replica1", epoch=epoch))
    after = first.fetch([alice.id])
    assert (after.store_id, len(after.records)) == (before.store_id, 8)


@BOTH
def test_sentinel_leads_to_the_new_primary(start_on, tmp_path, cleanup, alice, program):
    options = ("--repl-diskless-sync-delay", 0)
    primary = Valkey(tmp_path, cleanup, *options, program=(program,))
    replica = Valkey(
        tmp_path, cleanup, "--replicaof", "127.0.0.1", primary.port, program=(program,)
    )
    eventually(lambda: "master_link_status:up" in replica.call("INFO replication"))
    settings = tmp_path / "sentinel.conf"
    settings.write_text(
        f"sentinel monitor keys 127.0.0.1 {primary.port} 1\n"
        "sentinel down-after-milliseconds keys 1500\nsentinel failover-timeout keys 5000\n"
    )
    sentinel = Valkey(tmp_path, cleanup, program=(program, settings, "--sentinel"), ready="+slave")
    hosts = f"127.0.0.1:{reserve_port(cleanup)},127.0.0.1:{sentinel.port}"
    assert "no primary of that name" in start_on(f"valkey+sentinel://{hosts}/other").refusal()

    keydist = start_on(f"valkey+sentinel://{hosts}/keys/2")
    client = keydist.connect(alice)
    first = client.store(alice.record())
    eventually(lambda: "db2:keys=3" in replica.call("INFO keyspace"))
    end(primary.process)
    second = alice.record()
    eventually(lambda: client.upload(second)[0] == 200)
    assert client.fetch([alice.id]).records == (first, second)
    assert "role:master" in replica.call("INFO replication")


def certify(folder, name, key, *more):
    command = [OPENSSL, "req", "-x509", "-nodes", "-subj", f"/CN={name}", "-newkey", *key.split()]
    command += ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt", *more]
    subprocess.run(command, check=True, capture_output=True)
    return folder / f"{name}.crt", folder / f"{name}.key"


@pytest.mark.parametrize(
    ("program", "key"),
    [(VALKEY, "rsa:2048"), (REDIS, "ec -pkeyopt ec_paramgen_curve:P-256")],
    ids=["valkey-rsa", "redis-ecdsa"],
)
def test_tls_to_the_store_checks_both_sides(start_on, tmp_path, cleanup, alice, program, key):
    ca, ca_key = certify(tmp_path, "ca", key)
    issued = ("-CA", ca, "-CAkey", ca_key, "-addext", "basicConstraints=CA:FALSE")
    theirs = certify(tmp_path, "store", key, *issued, "-addext", "subjectAltName=IP:127.0.0.1")
    ours = certify(tmp_path, "keydist", key, *issued)
    port = reserve_port(cleanup)
    tls = ("--tls-cert-file", theirs[0], "--tls-key-file", theirs[1], "--tls-ca-cert-file", ca)
    server = Valkey(tmp_path, cleanup, "--tls-port", port, *tls, program=(program,))
    url, own = f"valkeys://127.0.0.1:{port}", ("--store-cert", ours[0], "--store-key", ours[1])

    # As an editor on Windows saves them.
    for path in (ca, *ours):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    client = start_on(url, "--store-ca", ca, *own).connect(alice)
    record = client.store(alice.record(12))
    assert client.fetch([alice.id]).records == (record,)

    other_ca = certify(tmp_path, "other", key)[0]
    for store, options, cause in (
        (url, ("--store-ca", other_ca, *own), "its certificate is refused"),
        (f"valkeys://localhost:{port}", ("--store-ca", ca, *own), "mismatch"),
        (url, ("--store-ca", ca), "Valkey at"),
        (url, own, "needs --store-ca"),
        (url, ("--store-ca", ca_key), "check --store-ca"),
        (url, ("--store-ca", ca, "--store-cert", ca, "--store-key", ca), "check --store-key"),
        (url, ("--store-ca", ca, "--store-cert", ca, *own[2:]), "not start with the certificate"),
        (server.url, ("--store-ca", ca), "need a store with TLS"),
    ):
        assert cause in start_on(store, *options).refusal()
