"""KeyDist's four targets, and its rates on one core and on two."""

import hashlib
import signal
import socket
import sqlite3
import statistics
import struct
import time
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from itertools import product
from pathlib import Path

from .site import PATIENCE, Server, Site, address_of, row, running, table, verdict

NAME = "fleet.test"
UNLIMITED = ("uploads", "fetches", "connections", "records")


def keydist(site: Site, store: str, cores: int | None = None) -> AbstractContextManager[Server]:
    limits = [f"--owner-{limit}=60000000" for limit in UNLIMITED]
    return site.serve(
        "server", "keydist", f"--store={store}", "--timeout=600", *limits, cores=cores
    )


def load(site: Site, *arguments: object) -> list[float]:
    return [float(line) for line in site.run("keydist-load", *arguments).split()]


def waiters(site: Site) -> None:
    count = site.scaled(12000)
    with keydist(site, "quiet.db") as quiet, keydist(site, "busy.db") as busy:
        alone, crowded = load(site, "waiters", quiet.address, busy.address, count)
    measured = f"{crowded / alone:.2f} times: {alone:.0f} to {crowded:.0f} µs"
    verdict(f"An upload, while {count:,} fetches wait", measured, "2 times", crowded <= 2 * alone)


def fill(path: str, count: int) -> None:
    """Records of 1 KB, of 100 owners that share a name, in the store's format 1."""
    topic, expiry = (
        hashlib.sha256(b"Looma name\0" + NAME.encode()).digest(),
        int(time.time()) + 86400,
    )

    def listing(i: int) -> bytes:
        ids = (i % 100).to_bytes(32) + i.to_bytes(16) + i.to_bytes(8)
        return ids + struct.pack(">BQQIH32sH", 0, 0, expiry, 1000, 32, topic, 0)

    with closing(sqlite3.connect(path)) as store, store:
        rows = ((i + 1, listing(i)) for i in range(count))
        store.executemany("INSERT INTO log VALUES (?, ?, zeroblob(1000))", rows)


def catching_up(site: Site) -> None:
    """Means, for a new process and for a new fetcher. Each size gets the same work in all."""
    counts = site.scaled(20000), 10 * site.scaled(20000)
    starts: dict[int, list[float]] = {count: [] for count in counts}
    fetches: dict[int, list[float]] = {count: [] for count in counts}
    cpu: dict[int, list[float]] = {count: [] for count in counts}
    for count in counts:
        with keydist(site, f"{count}.db"):
            pass
        fill(f"{count}.db", count)
    for count in [counts[0]] * 5 + [counts[1]] + [counts[0]] * 5:
        began = time.monotonic()
        with keydist(site, f"{count}.db") as server:
            starts[count].append(time.monotonic() - began)
            fetches[count] += load(site, "catch-up", server.address, NAME, count)
            cpu[count].append(server.cpu_seconds())
    for who, times in (("process", starts), ("fetcher", fetches)):
        small, large = (statistics.mean(times[count]) for count in counts)
        what = f"A new {who} catches up on {counts[1]:,} records, not {counts[0]:,}"
        measured = f"{large / small:.1f} times: {small:.2f} to {large:.2f} s"
        verdict(what, measured, "12 times", large <= 12 * small)
    small, large = (max(statistics.mean(cpu[count]), 0.01) for count in counts)
    measured = f"{large / small:.1f} times: {small:.2f} to {large:.2f} s"
    verdict("KeyDist's CPU time for both", measured, "12 times", large <= 12 * small)


def strangers(site: Site) -> None:
    """Each sends the first part of a ClientHello of 290,000 bytes, and no more."""
    hello = (b"\x01" + (290000).to_bytes(3)).ljust(17 << 14, b"\0")
    records = b"".join(b"\x16\x03\x03\x40\x00" + hello[i << 14 : (i + 1) << 14] for i in range(17))
    count, held = site.scaled(12000), 0.0
    for length in (len(records), 17000):
        with keydist(site, ":memory:") as server, ExitStack() as sockets:
            before = server.peak_megabytes()
            for _ in range(count):
                with suppress(ConnectionError):
                    sockets.enter_context(server.connect()).sendall(records[:length])
            load(site, "catch-up", server.address, NAME, 0)  # It is accepted after all of those.
            held = max(held, server.peak_megabytes() - before)
    verdict(f"Memory for {count:,} unfinished handshakes", f"{held:.0f} MB", "64 MB", held <= 64)


def health(site: Site) -> None:
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        address = address_of(reservation)
        options = ["--bind", "127.0.0.1", "--port", address.split(":")[1]]
        with running([site.deps / "valkey/bin/valkey-server", *options]) as valkey:
            assert any("Ready to accept" in line for line in valkey.stdout or ())
            with keydist(site, f"valkey://{address}") as server:
                valkey.send_signal(signal.SIGSTOP)
                longest, began, noticed = 0.0, time.monotonic(), False
                while not noticed or time.monotonic() < began + 10 * site.effort:
                    asked = time.monotonic()
                    assert asked < began + PATIENCE, "KeyDist never noticed"
                    noticed |= " 503 " in server.get("/health")
                    longest = max(longest, time.monotonic() - asked)
                    time.sleep(0.02)
    verdict("`/health` while the store hangs", f"at most {longest:.3f} s", "1 s", longest < 1)


def for_the_load(server: Server) -> tuple[object, ...]:
    tasks = Path(f"/proc/{server.pid}/task").iterdir()
    keeper = next(task for task in tasks if "keeper" in (task / "comm").read_text())
    return server.address, server.pid, keeper / "schedstat"


def rates(site: Site) -> None:
    """The keeper is one thread, so its share of the CPU time limits what more cores can give."""
    title = "KeyDist on SQLite, with records of 32 keys. The load runs on the same cores"
    table(
        title, "", "cores", "a second", "µs of KeyDist's CPU", "of them its keeper's", "the load's"
    )
    with keydist(site, "one.db", 1) as one, keydist(site, "two.db", 2) as two:
        times = load(site, "rates", *for_the_load(one), *for_the_load(two), site.scaled(3000))
    for i, (what, cores) in enumerate(product(("uploads", "deliveries"), "12")):
        wall, *cpu = times[4 * i : 4 * i + 4]
        row(what, cores, f"{1e6 / wall:,.0f}", *(f"{spent:.0f}" for spent in cpu))


def report(site: Site) -> None:
    table("KeyDist", "", "measured", "at most", "")
    for measure in (waiters, catching_up, strangers, health, rates):
        measure(site)
