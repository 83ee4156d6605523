"""The soak's bookkeeping can see each fault that it looks for, and a short soak runs through."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from looma_soak.logs import KINDS, Entry, Fault, summarize
from looma_soak.model import Mesh, cost
from looma_soak.processes import Site
from looma_soak.sizing import run_mesh
from looma_soak.targets import MIB, memory_is_flat

SECOND = 10**9
PROGRAMS = Path(os.environ.get("LOOMA_BUILD", "build")) / "bin"


def entry(second, key, *, server=0, completed=True, accepted="hit", sent="hit"):
    kinds = KINDS.index(accepted), KINDS.index(sent)
    return Entry(second * SECOND, second * SECOND + 1000, key, server, completed, *kinds)


def summary(calls, first=(), second=(), faults=()):
    servers = {"first": list(first), "second": list(second)}
    return summarize({"client": [entry(0, b"start"), *calls]}, servers, list(faults))


def test_key_accepted_by_two_replicas_counts_as_reused():
    assert summary([], [entry(1, b"key")], [entry(2, b"key")])["keys_reused"] == 1
    plain = [entry(second, bytes(20), accepted="plain") for second in (1, 2)]
    assert summary([], plain)["keys_reused"] == 0


def test_failure_is_excused_only_by_the_death_of_its_own_endpoint():
    call = entry(11, b"", server=1, completed=False, accepted="none")
    for victim, start, failed in (
        ("second", 10, 0),
        ("first", 10, 1),
        ("keydist", 10, 1),
        ("second", 5, 1),
    ):
        fault = Fault(victim, start * SECOND, (start + 2) * SECOND)
        assert summary([call], faults=[fault])["failed"] == failed
    for victim, failed in (("client", 0), ("keydist", 1)):
        assert (
            summary([], [call], faults=[Fault(victim, 10 * SECOND, 12 * SECOND)])["failed"]
            == failed
        )


def test_step_of_a_clock_excuses_a_servers_refusal_but_no_clients_failure():
    broken = entry(11, b"", completed=False, accepted="none")
    step = Fault("first", 10 * SECOND, 12 * SECOND, "clock")
    assert summary([], [broken], faults=[step])["failed"] == 0
    assert summary([broken], faults=[step])["failed"] == 1


def test_key_sent_to_a_server_that_keeps_no_log_counts():
    call = entry(1, b"theirs", server=2)._replace(sent_key_id=b"key")
    assert summary([call], [entry(2, b"key")])["keys_reused"] == 1


def test_hit_needs_both_signatures_and_recovery_counts_as_steady():
    calls = [entry(11, b"a", sent="miss"), entry(13, b"b", sent="miss")]
    fault = Fault("keydist", 10 * SECOND, 12 * SECOND)
    assert summary(calls, faults=[fault])["steady_hit_rate"] == 1 / 2


def test_growing_heap_is_not_flat():
    peak = {"resident_early": 99 * MIB, "resident_late": 99 * MIB, "heap_early": MIB}
    assert memory_is_flat({"server": {**peak, "heap_late": MIB}})
    assert not memory_is_flat({"server": {**peak, "heap_late": 3 * MIB}})


def test_mesh_of_100_000_replicas_costs_a_tenth_of_the_first_releases(tmp_path):
    """Which needed 3.8 TB in signers, 2.9 TB in verifiers and 3.1 GB/s from KeyDist when idle."""
    with ExitStack() as stack:
        sizes = run_mesh(Site(PROGRAMS, tmp_path / "mesh", stack))[0]
    for rate in (0.01, 0.1, 1, 3, 10):
        each = cost(Mesh(replicas=20, peers=20, rate=rate), sizes, uptime=86400)
        assert 100_000 * each.signer <= 3.8e12 / 10
        assert 100_000 * each.verifier <= 2.9e12 / 10
        assert 100_000 * each.delivered <= 3.1e9 / 10


def test_short_soak_has_no_failure_and_does_not_pass_for_a_full_one(tmp_path):
    sizes = ["--handshakes", "4000", "--rate", "800", "--peers", "300"]
    run = subprocess.run([sys.executable, "-m", "looma_soak", PROGRAMS, tmp_path, *sizes])
    result = json.loads((tmp_path / "soak.json").read_text())
    assert (run.returncode, result["targets"]["at least 200,000 handshakes"]) == (1, False)
    assert (result["failed"], result["keys_reused"]) == (0, 0)
    assert result["signatures"]["hit"] > 0
    assert result["peaks"]["server-1"]["forks"] >= 2
    assert result["targets"]["the hint is never overfilled"]
