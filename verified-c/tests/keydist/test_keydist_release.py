"""This KeyDist beside the first release: its stores, its endpoints, and its KeyDist."""

import os
import subprocess
from pathlib import Path

import pytest
from daemon_rig import PATIENCE
from keydist_rig import LOOMA, end, name_topic

RELEASED = Path(os.environ.get("LOOMA_RELEASE", "")) / "build/bin/looma"
pytestmark = pytest.mark.skipif(not RELEASED.exists(), reason="the first release is not built")


def test_store_of_the_first_release_opens_whole_and_goes_back(store, start_on, alice, bob):
    old = start_on(store, program=(RELEASED,))
    client = old.connect(alice)
    first = client.store(alice.record())
    seen = client.fetch([alice.id])
    rest = client.store(alice.record(group_id=b"auditors"), [bob.id]), client.store(alice.record(8))
    old.stop()

    new = start_on(store)
    fetcher = new.connect(bob)
    assert fetcher.fetch([name_topic("client.test")]).records == (first, *rest)
    assert fetcher.fetch([alice.id], seen).records == rest
    added = new.connect(alice).store(alice.record())
    new.stop()

    again = start_on(store, program=(RELEASED,))
    assert again.connect(bob).fetch([alice.id], seen).records == (*rest, added)


@pytest.mark.parametrize(
    ("service", "endpoints"), [(LOOMA, RELEASED), (RELEASED, LOOMA)], ids=["new", "old"]
)
def test_endpoints_get_hits_through_the_other_release(
    start_on, cleanup, tmp_path, service, endpoints
):
    def looma(*arguments):
        subprocess.run([LOOMA, *arguments], check=True, capture_output=True, timeout=PATIENCE)

    def issue(name):
        files = {kind: tmp_path / f"{name}.{kind}" for kind in ("key", "cert")}
        options = [f"--{kind}={path}" for kind, path in files.items()]
        looma("make-cert", "--name", name, *options, "--ca-key", ca_key, "--ca-cert", ca)
        return files, options

    ca, ca_key = tmp_path / "ca.crt", tmp_path / "ca.key"
    looma("make-ca", "--name", "Root", "--key", ca_key, "--cert", ca)
    keydist = start_on(":memory:", program=(service,), files={"ca": ca, **issue("127.0.0.1")[0]})
    shared = ["--ca", ca, "--keydist", keydist.address]

    def run(*arguments):
        process = subprocess.Popen(
            [endpoints, *arguments, *shared],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        cleanup.callback(end, process)
        return process.stdout

    address = run("server", *issue("s.test")[1], "--listen=127.0.0.1:0", "--quiet").readline()
    options = ["--connect", address.split()[-1], "--name=s.test", "--count=2000", "--pause=50"]
    assert any(
        "sent hit" in line and "accepted hit" in line
        for line in run("client", *issue("c.test")[1], *options)
    )
