"""Two replicas of one server, two clients and KeyDist, with faults at fixed points of the run."""

import time
from collections import defaultdict
from dataclasses import dataclass

from . import logs
from .processes import Process, Site, SoakError

STALL_SECONDS = 120
# Memory is compared between these two parts of the run: before the faults, and long after them.
EARLY, LATE = (0.15, 0.30), (0.85, 1.0)


@dataclass(frozen=True)
class Plan:
    handshakes: int
    rate: int
    lifetime: int


@dataclass(frozen=True)
class Outage:
    victim: str
    starts: float  # as parts of the run
    ends: float
    loses_store: bool = False


OUTAGES = (
    Outage("keydist", 0.30, 0.35),
    Outage("server-1", 0.42, 0.425),
    Outage("client-0", 0.48, 0.485),
    Outage("keydist", 0.55, 0.555, loses_store=True),
)


class Fleet:
    def __init__(self, site: Site, plan: Plan) -> None:
        self.site, self.plan = site, plan
        self.peaks: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self.processes = {"keydist": site.start_keydist()}
        self.down: Process | None = None
        self.servers, self.clients = ["server-0", "server-1"], ["client-0", "client-1"]
        service, targets = site.issue("service.example"), []
        for name in self.servers:
            address = site.reserve_address()
            self._start_node(name, [*service, "--listen", address])
            targets += ["--connect", address]
        for name in self.clients:
            rate = ["--rate", str(plan.rate // len(self.clients))]
            self._start_node(name, [*site.issue(f"{name}.example"), *targets, *rate])

    def _start_node(self, name: str, options: list[str]) -> None:
        command = [self.site.soak, "node", *options, "--keydist", self.site.keydist_address]
        command += ["--log", f"{self.site.folder}/{name}.log"]
        command += ["--lifetime", str(self.plan.lifetime)]
        self.processes[name] = self.site.start(name, command)

    def _progress(self) -> float:
        """By the servers' logs, which have no entry for a connection that was refused."""
        size = sum((self.site.folder / f"{name}.log").stat().st_size for name in self.servers)
        return size / logs.ENTRY.size / self.plan.handshakes

    def _sample(self, progress: float) -> None:
        for process in self.processes.values():
            if process is self.down:
                continue
            values = {"resident": process.resident_bytes(), **process.report}
            peaks = self.peaks[process.name]
            for name, value in values.items():
                if name not in ("resident", "heap"):
                    peaks[name] = max(peaks[name], value)
                    continue
                for part, (start, end) in (("early", EARLY), ("late", LATE)):
                    if start <= progress <= end:
                        peaks[f"{name}_{part}"] = max(peaks[f"{name}_{part}"], value)

    def _run_until(self, goal: float) -> None:
        best, since = 0.0, time.monotonic()
        while (progress := self._progress()) < goal:
            if progress > best:
                best, since = progress, time.monotonic()
            if time.monotonic() - since > STALL_SECONDS:
                raise SoakError(f"no handshake for {STALL_SECONDS} s; see {self.site.folder}")
            self._sample(progress)
            time.sleep(0.1)

    def _inflict(self, outage: Outage) -> logs.Fault:
        self._run_until(outage.starts)
        started = time.monotonic_ns()
        self.down = self.processes[outage.victim]
        self.down.kill()
        if outage.loses_store:
            self.site.delete_store()
        self._run_until(outage.ends)
        self.down.start()
        self.down = None
        return logs.Fault(outage.victim, started, time.monotonic_ns())

    def run(self) -> dict[str, object]:
        faults = [self._inflict(outage) for outage in OUTAGES]
        self._run_until(1.001)  # The few that were cut off do not count as handshakes.
        # What is logged from here on comes of ending the run.
        end = time.monotonic_ns()
        for process in self.processes.values():
            process.kill()
        clients, servers = (
            {
                name: [e for e in logs.read(self.site.folder / f"{name}.log") if e.ended < end]
                for name in names
            }
            for names in (self.clients, self.servers)
        )
        return {
            **logs.summarize(clients, servers, faults),
            "batch_lifetime": self.plan.lifetime,
            "faults": [
                {"killed": fault.victim, "seconds": round((fault.ended - fault.started) / 1e9, 1)}
                for fault in faults
            ],
            "peaks": self.peaks,
        }
