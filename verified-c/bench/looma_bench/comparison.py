"""Our ratios beside the project's targets and beside the paper's."""

from typing import NamedTuple

from .markdown import Cell, number, table
from .results import ML_DSA, N16, N32, Results, peak_rate

# The paper's machine A2, in microseconds: table VII (sign, verify) and table VI (P50, P99).
PAPER_SCHEMES = {N32: (0.32, 6.19), ML_DSA: (51.4, 21.3), "ecdsa-p256": (14.9, 40.8)}
PAPER_HANDSHAKES = {
    "mtls": {N32: (363, 464), ML_DSA: (548, 902), "ecdsa-p256": (449, 555), "ed25519": (432, 534)},
    "stls": {N32: (348, 447), ML_DSA: (485, 837), "ecdsa-p256": (416, 513), "ed25519": (411, 511)},
}
_NAMES = {ML_DSA: "ML-DSA-44", "ecdsa-p256": "ECDSA P-256", "ed25519": "Ed25519"}
_KINDS = {"mtls": "mutual", "stls": "server-only"}


class Target(NamedTuple):
    what: str
    goal: float
    at_least: bool
    measured: float
    on_sha_ni: float | None = None

    @property
    def met(self) -> bool:
        return self.measured >= self.goal if self.at_least else self.measured <= self.goal


def targets(results: Results) -> list[Target]:
    schemes, memory, tcp = (
        results[key] for key in ("schemes", "mtls_memory_x25519", "mtls_tcp_x25519")
    )

    def speed_up(what: str, goal: float, part: Results, suite: str, key: str, rival: str) -> Target:
        pinned = part.get(f"{suite}@shani")
        base = part[rival][key]
        return Target(what, goal, True, base / part[suite][key], pinned and base / pinned[key])

    def share(what: str, goal: float, part: Results, key: str, rival: str) -> Target:
        pinned = part.get(f"{N32}@shani")
        base = part[rival][key]
        return Target(what, goal, False, part[N32][key] / base, pinned and pinned[key] / base)

    def keygen(name: str) -> float | None:
        run = results["provisioning"].get(name)
        if run is None:
            return None
        return float(1e3 * run["keygen_us"] / (run["compressions_per_key"] * run["compression_ns"]))

    classical = min(("ecdsa-p256", "ed25519"), key=lambda name: memory[name]["p50_us"])
    return [
        speed_up("n32 signs: times as fast as ML-DSA-44", 100, schemes, N32, "sign_us", ML_DSA),
        speed_up("n32 verifies: the same", 4.3, schemes, N32, "verify_us", ML_DSA),
        speed_up("n16 verifies: the same", 8.5, schemes, N16, "verify_us", ML_DSA),
        Target(
            "n32 key generation over its compressions at the kernel's best rate",
            1.25,
            False,
            keygen(N32) or 0,
            keygen(f"{N32}@shani"),
        ),
        share("Mutual handshake in memory, P50, over ML-DSA-44's", 0.5, memory, "p50_us", ML_DSA),
        speed_up(
            f"The same: times as fast as {_NAMES[classical]}, the better classical scheme",
            1.3,
            memory,
            N32,
            "p50_us",
            classical,
        ),
        share("The same, over the floor", 1.25, memory, "p50_us", "floor"),
        share("Mutual handshake over TCP, P50, over ML-DSA-44's", 0.65, tcp, "p50_us", ML_DSA),
        share("The same, P99", 0.65, tcp, "p99_us", ML_DSA),
    ]


def targets_table(results: Results) -> str:
    backend = results["machine"]["backend"]
    rows = (
        (
            each.what,
            f"{'≥' if each.at_least else '≤'} {each.goal}",
            each.measured,
            "yes" if each.met else "**no**",
            each.on_sha_ni,
        )
        for each in targets(results)
    )
    return table(("", "target", f"measured (`{backend}`)", "met", "with `shani`"), rows)


def paper_table(results: Results) -> str:
    rows: list[tuple[Cell, ...]] = []

    def add(what: str, paper: Cell, part: Results, key: str, rival: str) -> None:
        ours = (part[rival][key] / part[suite][key] for suite in (N32, N16))
        rows.append((what, _NAMES[rival], paper, *ours))

    for rival in (ML_DSA, "ecdsa-p256"):
        for i, (what, key) in enumerate((("sign", "sign_us"), ("verify", "verify_us"))):
            paper = PAPER_SCHEMES[rival][i] / PAPER_SCHEMES[N32][i]
            add(what, paper, results["schemes"], key, rival)
    for kind, figures in PAPER_HANDSHAKES.items():
        for rival, i in ((ML_DSA, 0), (ML_DSA, 1), ("ecdsa-p256", 0), ("ed25519", 0)):
            quantile = ("p50", "p99")[i]
            add(
                f"{_KINDS[kind]} handshake over TCP, {quantile.upper()}",
                figures[rival][i] / figures[N32][i],
                results[f"{kind}_tcp_x25519"],
                f"{quantile}_us",
                rival,
            )
    # The paper's sections VIII-C and VIII-D.
    for what, figure, stated in (
        ("highest mutual rate sustained", "offered", number(7.5 / 5.5)),
        ("mutual throughput, many to one", "many_to_one", "1.08 to 1.22"),
        ("mutual throughput, one to many", "one_to_many", "1.40 to 1.52"),
    ):
        rates = {name: peak_rate(x) for name, x in results["load"][figure]["mtls"].items()}
        ours = (rates[suite] / rates[ML_DSA] for suite in (N32, N16))
        rows.append((what, _NAMES[ML_DSA], stated, *ours))
    return table(("times as fast", "as", "the paper", "n32", "n16"), rows, left=2)


def losses_table(results: Results) -> str:
    """The comparisons least favourable to Looma, whichever way they come out."""
    mutual, single = results["mtls_memory_x25519"], results["stls_memory_x25519"]
    cases = (
        ("bytes in a mutual handshake, hit", mutual, "bytes", "", ML_DSA),
        ("the same, miss", mutual, "bytes", "-miss", ML_DSA),
        ("bytes in a mutual handshake, hit", mutual, "bytes", "", "ed25519"),
        ("CPU for a mutual handshake, with key generation", mutual, "total_cpu_us", "", "ed25519"),
        ("the same, server-only", single, "total_cpu_us", "", "ed25519"),
        ("mutual P50, first miss of a batch", mutual, "p50_us", "-first-miss", "ed25519"),
    )
    rows = (
        (
            what,
            _NAMES[rival],
            *(
                part[suite + kind][key] / part[rival][key] if suite + kind in part else None
                for suite in (N32, N16)
            ),
        )
        for what, part, key, kind, rival in cases
    )
    return table(("Looma's cost", "over that of", "n32", "n16"), rows, left=2)
