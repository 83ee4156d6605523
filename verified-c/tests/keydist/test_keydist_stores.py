"""What is particular to SQLite and to Valkey."""

import sqlite3
from contextlib import closing

import pytest
from daemon_rig import eventually
from keydist_rig import Valkey, end, fetch_body


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_newer_database_is_refused_untouched(start_on, tmp_path, alice):
    path = tmp_path / "keydist.db"
    keydist = start_on(path)
    keydist.connect(alice).store(alice.record())
    keydist.stop()
    execute(path, "PRAGMA user_version = 2")
    before = path.read_bytes()
    assert "has format 2, and this KeyDist reads format 1" in start_on(path).refusal()
    assert path.read_bytes() == before


def test_other_files_are_refused_untouched(start_on, tmp_path):
    database, text = tmp_path / "other.db", tmp_path / "notes.txt"
    execute(database, "CREATE TABLE orders (id)")
    text.write_text("This is no database.\n" * 100)
    for path, cause in ((database, "another program's"), (text, "not a database")):
        before = path.read_bytes()
        assert cause in start_on(path).refusal()
        assert path.read_bytes() == before
    assert "unable to open" in start_on(tmp_path / "missing/keydist.db").refusal()


def test_damaged_rows_are_dropped_and_can_be_uploaded_again(start_on, tmp_path, alice):
    path = tmp_path / "keydist.db"
    keydist = start_on(path)
    client = keydist.connect(alice)
    records = [client.store(alice.record()) for _ in range(3)]
    keydist.stop()
    execute(
        path,
        "UPDATE log SET listing = x'00' WHERE position = (SELECT min(position) FROM log);"
        "UPDATE log SET record = x'00' WHERE position = (SELECT max(position) FROM log)",
    )
    client = start_on(path).connect(alice)
    assert [client.upload(record)[1] for record in records] == ["stored", "known", "stored"]


def test_newer_valkey_store_is_refused_untouched(start_on, valkey):
    valkey.call("HSET looma:store format 2")
    assert "has format 2" in start_on(valkey.url).refusal()
    assert (valkey.call("DBSIZE"), valkey.call("HLEN looma:store")) == (":1", ":1")


def test_reclaimed_records_leave_valkey(start_on, valkey, alice):
    client = start_on(valkey.url).connect(alice)
    for epoch in range(10):
        client.store(alice.record(signer_id=b"replica1", epoch=epoch))
    assert (valkey.call("ZCARD looma:log"), valkey.call("HLEN looma:records")) == (":8", ":8")


def test_keydist_outlives_valkey_and_tells_fetchers_of_the_new_store(start_on, valkey, alice):
    keydist = start_on(valkey.url)
    client, fetcher = keydist.connect(alice), keydist.connect(alice)
    record = client.store(alice.record())
    before = fetcher.fetch([alice.id])
    fetcher.send("/v1/key-fetch", fetch_body([alice.id], before, wait=30))
    eventually(lambda: keydist.metric("waiting_fetches") == 1)

    end(valkey.process)
    assert client.upload(alice.record())[0] == 503
    assert (keydist.get("/health")[0], keydist.metric("store_up")) == (503, 0)
    valkey.start()
    eventually(lambda: keydist.get("/health")[0] == 200)
    assert fetcher.read_delivery().store_id != before.store_id
    client.store(record)
    assert fetcher.fetch([alice.id], before).records == (record,)


def test_valkey_password_comes_from_the_environment(start_on, tmp_path, cleanup, alice):
    valkey = Valkey(tmp_path, cleanup, "--requirepass", "swordfish")
    assert "NOAUTH" in start_on(valkey.url).refusal()
    keydist = start_on(f"{valkey.url}/3", env={"LOOMA_STORE_PASSWORD": "swordfish"})
    keydist.connect(alice).store(alice.record())


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("postgres://{}", "--store takes"),
        ("valkey://{}?tls=1", "--store takes"),
        ("valkey://user:swordfish@{}", "LOOMA_STORE_PASSWORD"),
        ("valkey://{}/99", "out of range"),
    ],
)
def test_bad_store_url_is_refused(start_on, valkey, form, cause):
    refusal = start_on(form.format(f"127.0.0.1:{valkey.port}")).refusal()
    assert cause in refusal
    assert "swordfish" not in refusal
