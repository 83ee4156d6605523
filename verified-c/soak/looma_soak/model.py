"""What a mesh costs for each replica. docs/sizing.md explains it.

Every replica makes and checks signatures at the same rate, at random, spread evenly over the
replicas of its peer services. It is wrong near the point where fetching starts to pay: there,
chance pauses some peers and not others.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from statistics import NormalDist, fmean

# The library's policies: signer/demand.c and refill.c, verifier/eviction.c, keydist/client/peers.c.
QUIET_HEIGHT, FULL_HEIGHT, MODEST_KEYS, LEAST_KEYS_READY = 5, 10, 128, 16
LASTING_SECONDS, RECENT_SECONDS, BRIEF_USE_SECONDS, SPARE_SECONDS = 60, 15, 240, 2
ANY_PER_OWNER, STORED_PER_SIGNER = 64, 8
REVIEW_WINDOWS, SHORTEST_PAUSE, LONGEST_PAUSE, FREE_BYTES = 60, 6, 1008, 65536  # in reviews
# Chance and time are averaged over these.
QUANTILES = [(i + 0.5) / 40 for i in range(40)]


@dataclass(frozen=True)
class Sizes:
    """Measured bytes for one batch of some height."""

    secret: float  # in its signer
    record: float
    fetched: float  # in a verifier, with its leaves
    unfetched: float  # there after a miss, without them
    marks: float  # what is left of either until the batch expires, if it has signed
    owner: float  # there once for each peer service


@dataclass(frozen=True)
class Mesh:
    replicas: int  # of each service
    peers: int  # services that each talks to
    rate: float  # handshakes a second that a replica takes part in
    follows_demand: bool = True
    bytes_per_signature: float = 8192
    lifetime: int = 1200
    clock_skew: int = 60
    window: float = 10


@dataclass(frozen=True)
class Batch:
    """A batch's life, in seconds from when it is made."""

    interval: float  # until its successor is made
    held: float  # until its signer is done with it
    valid: float
    byte_seconds: float  # of its signer's memory


@dataclass(frozen=True)
class Cost:
    signer: float  # bytes
    verifier: float
    delivered: float  # bytes a second from KeyDist
    uploaded: float
    fetches: bool  # so its peers' signatures are hits


def batch_at(mesh: Mesh, sizes: Mapping[int, Sizes], luck: float) -> tuple[Batch, Sizes]:
    """The one that is made when the signer's counts are `luck` deviations above their means."""
    lasting, recent = (
        mesh.rate * seconds + luck * math.sqrt(mesh.rate * seconds / 2)
        for seconds in (LASTING_SECONDS, RECENT_SECONDS)
    )
    wanted = max(recent, min(lasting, MODEST_KEYS), 2**QUIET_HEIGHT)
    height = min(FULL_HEIGHT, int(math.log2(wanted))) if mesh.follows_demand else FULL_HEIGHT
    keys = 2**height
    threshold = keys if height == FULL_HEIGHT else max(keys // 4, LEAST_KEYS_READY)
    usable = mesh.lifetime - 2 * mesh.clock_skew
    notice = min(60, usable // 4)
    if mesh.follows_demand and 2 * lasting >= keys + threshold:
        usable = min(usable, BRIEF_USE_SECONDS)

    # A successor comes when a batch is about to end, or when the keys left fall to the threshold.
    interval = min(usable - notice, keys / mesh.rate, ((keys - threshold) / mesh.rate + usable) / 2)
    held = min(usable, (keys + threshold) / mesh.rate)
    spare = min(SPARE_SECONDS, -held % interval)
    life = Batch(interval, held, usable + mesh.clock_skew, sizes[height].secret * (held + spare))
    return life, sizes[height]


def mean_batch(mesh: Mesh, sizes: Mapping[int, Sizes]) -> tuple[Batch, Sizes]:
    rows = [batch_at(mesh, sizes, NormalDist().inv_cdf(quantile)) for quantile in QUANTILES]
    life, size = (
        [fmean(column) for column in zip(*map(astuple, part), strict=True)]
        for part in zip(*rows, strict=True)
    )
    return Batch(*life), Sizes(*size)


class PeerService:
    """As one verifier sees it. Its first signature starts a trial: KeyDist sends what it has, and
    then each new record, until a review pauses that. If the records pay, the trial never ends."""

    def __init__(self, mesh: Mesh, batch: Batch, size: Sizes) -> None:
        self.replicas, self.batch, self.size = mesh.replicas, batch, size
        self.signatures = mesh.rate / mesh.peers
        self.records = mesh.replicas / batch.interval  # a second
        self.backlog = min(batch.valid, STORED_PER_SIGNER * batch.interval)  # seconds of them
        self.review = REVIEW_WINDOWS * mesh.window
        self.trial_bytes = self.records * size.record * (self.backlog + self.review)
        worth = 2 * self.review * self.signatures * mesh.bytes_per_signature
        self.pays = self.trial_bytes <= worth + FREE_BYTES
        self.trial = math.inf if self.pays else self.review

    def trials(self, first: float, until: float) -> Iterator[float]:
        """When they start."""
        start, pause = first, max(self.trial_bytes / (FREE_BYTES / 2), SHORTEST_PAUSE)
        while start < until:
            yield start
            start += self.trial + min(pause, LONGEST_PAUSE) * self.review + 1 / self.signatures
            pause *= 2

    def delivered(self, first: float, until: float) -> float:
        seconds = (self.backlog + min(self.trial, until - at) for at in self.trials(first, until))
        return self.records * self.size.record * sum(seconds)

    def memory(self, age: float) -> float:
        """That long after the start of a trial."""
        batch, size = self.batch, self.size
        # A batch is met, if at all, halfway through its use.
        met = -math.expm1(-self.signatures / self.records)
        lead = batch.held - batch.interval / 2
        marked = self.records * met * (batch.valid - lead)
        missed = min(marked, self.records * met * max(0, age - self.trial - lead))
        unfetched = self.replicas * -math.expm1(-missed / self.replicas)  # the last of each replica
        unexpired = min(age, self.trial) - max(-self.backlog, age - batch.valid)
        room = max(ANY_PER_OWNER, 2 * self.replicas) - unfetched
        fetched = max(0, min(self.records * unexpired, room))
        marks_alone = max(0, marked - unfetched - met * fetched)
        return (
            size.owner * -math.expm1(-marked - fetched)
            + fetched * size.fetched
            + unfetched * size.unfetched
            + marks_alone * size.marks
        )

    def mean_memory(self, first: float, since: float, until: float) -> float:
        starts, total = list(self.trials(first, until)), 0.0
        settling = self.review + 2 * self.batch.valid
        for start, end in zip(starts, [*starts[1:], until], strict=False):
            for low, high in ((0, settling), (settling, math.inf)):
                low, high = max(low, since - start), min(high, end - start)
                ages = (low + quantile * (high - low) for quantile in QUANTILES)
                total += (high - low) * fmean(map(self.memory, ages)) if low < high else 0
        return total / (until - since)


def cost(mesh: Mesh, sizes: Mapping[int, Sizes], uptime: float, since: float = 0) -> Cost:
    """Means over a replica's first `uptime` seconds; for memory, over those from `since` on."""
    batch, size = mean_batch(mesh, sizes)
    peer = PeerService(mesh, batch, size)
    firsts = [-math.log(quantile) / peer.signatures for quantile in QUANTILES]
    return Cost(
        batch.byte_seconds / batch.interval,
        mesh.peers * fmean(peer.mean_memory(first, since, uptime) for first in firsts),
        mesh.peers * fmean(peer.delivered(first, uptime) for first in firsts) / uptime,
        size.record / batch.interval,
        peer.pays,
    )
