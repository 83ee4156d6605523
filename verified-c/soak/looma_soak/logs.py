"""Turns the nodes' logs of connections into the soak's figures."""

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ENTRY = struct.Struct("=QQ20sBBBB")  # log_entry of node.c
KINDS = ("dual", "hit", "miss", "plain", "none")
HIT, PLAIN = KINDS.index("hit"), KINDS.index("plain")
# A server cannot tell whose connection broke, so one that breaks this soon after a client's death
# is taken for that client's. A living client logs its own failures.
SERVER_NOTICES_NS = 5_000_000_000


class Entry(NamedTuple):
    started: int
    ended: int
    key_id: bytes
    server: int
    completed: bool
    accepted: int
    sent: int


@dataclass(frozen=True)
class Fault:
    """From just before the kill until the process is ready again, on the monotonic clock."""

    victim: str
    started: int
    ended: int

    def touches(self, entry: Entry) -> bool:
        return entry.started <= self.ended and self.started <= entry.ended


def read(path: Path) -> Iterator[Entry]:
    return map(Entry._make, ENTRY.iter_unpack(path.read_bytes()))


def summarize(
    clients: dict[str, list[Entry]], servers: dict[str, list[Entry]], faults: list[Fault]
) -> dict[str, object]:
    """`servers` is in the order that the clients know them."""
    server_names = list(servers)
    calls = [entry for entries in clients.values() for entry in entries]
    served = [entry for entries in servers.values() for entry in entries]
    done = [entry for entry in calls if entry.completed]

    def lost_its_server(entry: Entry) -> bool:
        return any(f.victim == server_names[entry.server] and f.touches(entry) for f in faults)

    def lost_its_client(entry: Entry) -> bool:
        return any(
            f.victim in clients and 0 <= entry.ended - f.started <= SERVER_NOTICES_NS
            for f in faults
        )

    excused = [lost_its_server(entry) for entry in calls if not entry.completed]
    excused += [lost_its_client(entry) for entry in served if not entry.completed]
    keys = [entry.key_id for entry in calls + served if entry.accepted < PLAIN]
    steady = [entry for entry in done if not any(fault.touches(entry) for fault in faults)]
    hits = sum(entry.accepted == HIT and entry.sent == HIT for entry in steady)
    kinds = Counter(KINDS[kind] for entry in done for kind in (entry.accepted, entry.sent))
    seconds = (max(e.ended for e in done) - min(e.started for e in done)) / 1e9
    return {
        "handshakes": len(done),
        "failed": excused.count(False),
        "keys_reused": len(keys) - len(set(keys)),
        "steady_hit_rate": hits / len(steady),
        "handshakes_per_second": round(len(done) / seconds, 1),
        "seconds": round(seconds, 1),
        "steady_handshakes": len(steady),
        "failed_with_their_endpoint": excused.count(True),
        "keys_seen": len(keys),
        "signatures": dict(kinds),
    }
