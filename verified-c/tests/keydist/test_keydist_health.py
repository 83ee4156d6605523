"""/health says 503 while KeyDist cannot do its work, logs that once, and clears by itself."""

import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from daemon_rig import eventually
from keydist_rig import LOOMA, REDIS, VALKEY, Valkey, reserve_port


def check_outage(keydist, owner, cause, begin, finish):
    client = keydist.connect(owner)
    record = client.store(owner.record())
    assert keydist.get("/health") == (200, "ok\n")
    begin()
    eventually(lambda: cause in keydist.get("/health")[1])
    assert (keydist.get("/health")[0], keydist.metric("store_up")) == (503, 0)
    assert client.request("/health")[0] == 503
    assert client.upload(owner.record())[0] == 503
    assert client.fetch([owner.id]).records == (record,)
    eventually(lambda: keydist.logged("the store failed"))
    finish()
    eventually(lambda: keydist.logged("healthy again"))
    assert keydist.get("/health") == (200, "ok\n")
    client.store(owner.record())
    assert keydist.logged("the store failed") == 1


def test_locked_database(start_on, tmp_path, alice):
    keydist = start_on(tmp_path / "keydist.db")
    with closing(sqlite3.connect(tmp_path / "keydist.db", timeout=60)) as other:
        check_outage(
            keydist, alice, "locked", lambda: other.execute("BEGIN IMMEDIATE"), other.rollback
        )


def test_full_disk(start_on, tmp_path, alice):
    mount = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=8m none "$0" && exec "$@"',
        tmp_path,
    ]
    if subprocess.run([*mount, "true"], check=False).returncode != 0:
        pytest.skip("this kernel gives no mount namespace")
    keydist = start_on(tmp_path / "keydist.db", program=(*mount, LOOMA))
    filler = Path(f"/proc/{keydist.process.pid}/root{tmp_path}/filler")

    def fill():
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(8 << 20))

    check_outage(keydist, alice, "disk is full", fill, filler.unlink)


def test_limit_on_file_size(start_on, tmp_path, alice):
    keydist = start_on(tmp_path / "keydist.db")

    def limit(size):
        return lambda: resource.prlimit(keydist.process.pid, resource.RLIMIT_FSIZE, (size, -1))

    check_outage(keydist, alice, "the store failed", limit(4096), limit(-1))


@pytest.mark.parametrize("program", [VALKEY, REDIS], ids=["valkey", "redis"])
def test_server_at_maxmemory(start_on, tmp_path, cleanup, alice, program):
    server = Valkey(tmp_path, cleanup, program=(program,))

    def limit(size):
        return lambda: server.call(f"CONFIG SET maxmemory {size}")

    check_outage(start_on(server.url), alice, "OOM", limit(1), limit(0))


@pytest.mark.parametrize("program", [VALKEY, REDIS], ids=["valkey", "redis"])
def test_replica_that_is_read_only(start_on, tmp_path, cleanup, alice, program):
    server = Valkey(tmp_path, cleanup, program=(program,))

    def follow(primary):
        return lambda: server.call(f"REPLICAOF {primary}")

    absent = f"127.0.0.1 {reserve_port(cleanup)}"
    check_outage(start_on(server.url), alice, "READONLY", follow(absent), follow("NO ONE"))


def test_store_that_hangs_holds_up_no_other_request(start_on, valkey, alice):
    keydist = start_on(valkey.url, "--threads", 1)
    valkey.process.send_signal(signal.SIGSTOP)
    eventually(lambda: keydist.get("/health")[0] == 503)
    client = keydist.connect(alice)
    assert client.upload(b"no record")[0] == 400
    assert client.upload(alice.record())[0] == 503
    valkey.process.send_signal(signal.SIGCONT)
    eventually(lambda: keydist.get("/health")[0] == 200)
    client.store(alice.record())


def test_empty_store_option_is_refused(start_on):
    assert "--store is empty" in start_on("").refusal()
