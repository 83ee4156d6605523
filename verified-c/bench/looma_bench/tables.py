"""The tables of docs/performance.md and of a run's report. Times are in microseconds."""

from collections.abc import Iterable, Iterator

from . import comparison
from .images import images
from .markdown import Cell, number, table
from .results import ML_DSA, N16, N32, SUITES, TITLES, W16, Results, peak_rate

# Ten segments of 1,460 bytes: RFC 6928.
INITIAL_WINDOW = 14600
# Above this, other work has used enough CPU to disturb the times on the wall clock.
QUIET_CORES = 0.15

# The paper's table IV, Haraka8x: key generation and verification for each w.
_PAPER_WOTS = {
    "2": (7.18, 4.60),
    "4": (10.10, 6.43),
    "8": (15.42, 13.98),
    "16": (24.61, 13.50),
    "32": (43.09, 38.63),
    "64": (71.07, 70.12),
}

_WOTS_METHOD = "Key generation / verification at n = 32, with the key in the CPU's cache.\n"
_TCP_METHOD = "From after TCP's own handshake until the server has echoed the client's byte.\n"


def _rows(part: Results) -> Iterator[tuple[str, str]]:
    return ((name, title) for name, title in TITLES.items() if name in part)


def machine(results: Results) -> str:
    facts = results["machine"]
    text = (
        f"Measured on {facts['cores']} cores of {facts['cpu']}, with the hash back end "
        f"`{facts['backend']}`, in {facts['seconds']} s.\n"
    )
    if facts["cores_busy_elsewhere"] > QUIET_CORES:
        text += (
            f"**Other work kept {facts['cores_busy_elsewhere']} cores busy**, so the figures over "
            "TCP and under load are unreliable.\n"
        )
    if results["effort"] < 1:
        text += f"**This was a shortened run**, of effort {results['effort']}.\n"
    return text


def wots(results: Results) -> str:
    def cell(times: Iterable[float]) -> str:
        return " / ".join(map(number, times))

    rows = [
        (f"`{name}`", *(cell((x["keygen_us"], x["verify_us"])) for x in sizes.values()))
        for name, sizes in results["wots"].items()
    ]
    rows.append(("the paper's Haraka8x", *map(cell, _PAPER_WOTS.values())))
    return table(("", *(f"w = {w}" for w in _PAPER_WOTS)), rows)


def schemes(results: Results) -> str:
    part = results["schemes"]
    keys = (
        "sign_us",
        "cold_sign_us",
        "fetch_us",
        "fetched_sign_us",
        "verify_us",
        "signature_bytes",
    )
    rows = (
        (title, *(part[name].get(key) or None for key in keys))
        for name, title in _rows(part)
        if name != ML_DSA
    )
    return table(("", "sign", "sign, cold", "fetch ahead", "then sign", "verify", "bytes"), rows)


def _cells(part: Results, name: str, *keys: str) -> list[Cell]:
    return [float(part[name][key]) if name in part else None for key in keys]


def memory(results: Results) -> str:
    part = results["mtls_memory_x25519"]
    header = ["", "P50", "P99", "total CPU", "bytes"]
    others = {
        "P50, no chain cache": results["mtls_memory_x25519_uncached"],
        "P50, X25519MLKEM768": results["mtls_memory_x25519mlkem768"],
        "P50, server-only": results["stls_memory_x25519"],
    }
    rows = (
        (
            title,
            *_cells(part, name, "p50_us", "p99_us", "total_cpu_us"),
            part[name]["bytes"],
            *(_cells(other, name, "p50_us")[0] for other in others.values()),
        )
        for name, title in _rows(part)
    )
    return table((*header, *others), rows)


def tcp(results: Results) -> str:
    parts = [results[f"{kind}_tcp_x25519"] for kind in ("mtls", "stls")]
    keys = ("p50_us", "p99_us")
    rows = (
        (title, *_cells(parts[0], name, *keys), *_cells(parts[1], name, *keys))
        for name, title in _rows(parts[0])
    )
    return table(("", "mutual: P50", "P99", "server-only: P50", "P99"), rows)


def load(results: Results) -> str:
    figures = [
        results["load"][figure][kind]
        for kind in ("mtls", "stls")
        for figure in ("offered", "many_to_one", "one_to_many")
    ]

    def off_plan(name: str) -> str:
        points = [point for figure in figures for point in figure[name].values()]
        share = sum(x["off_plan"] for x in points) / sum(x["count"] for x in points)
        return f"{100 * share:.1f}%" if name in (N32, N16) else ""

    rows: list[list[Cell]] = [
        [title, *(round(peak_rate(figure[name])) for figure in figures), off_plan(name)]
        for name, title in _rows(figures[0])
    ]
    columns = ("one to one", "many to one", "one to many")
    header = ("", f"mutual: {columns[0]}", *columns[1:], f"server-only: {columns[0]}", *columns[1:])
    return table((*header, "not hits"), rows)


def provisioning(results: Results) -> str:
    runs = [results["provisioning"][suite] for suite in SUITES]
    served = [results["keydist"][suite] for suite in SUITES]
    rows: list[tuple[Cell, ...]] = [
        ("keys a second on one core", 41000, *(1e6 / x["keygen_us"] for x in runs)),
        ("a batch in its signer, MB", "17", *(x["signer_bytes"] / 1e6 for x in runs)),
        ("a batch in a verifier, KB", 4160, *(x["verifier_bytes"] / 1e3 for x in runs)),
        ("a key record, KB", 4000, *(x["record_bytes"] / 1e3 for x in runs)),
        ("validating a record, µs", 330, *(x["validate_us"] for x in runs)),
        ("KeyDist: fetches a second", 2690, *(x["fetches_per_second"] for x in served)),
        ("KeyDist: MB a second sent", None, *(x["bytes_per_second"] / 1e6 for x in served)),
        ("KeyDist: uploads a second", None, *(x["uploads_per_second"] for x in served)),
    ]
    return table(("", "the paper", *SUITES.values()), rows)


def flights(results: Results) -> str:
    kinds = {"plain": "plain"}
    for suite, short in SUITES.items():
        kinds |= {suite: f"{short} hit", f"{suite}-miss": f"{short} miss"}

    def sizes(flight: Results) -> str:
        both = (flight["server"], flight["client"])
        return " / ".join(f"**{x:,}**" if x > INITIAL_WINDOW else f"{x:,}" for x in both)

    rows = [
        (key.upper(), "yes" if chain == "intermediate" else "no", *(sizes(x[k]) for k in kinds))
        for key, chains in results["flights"].items()
        for chain, x in chains.items()
    ]
    hellos = results["flights"][ML_DSA]["leaf"]
    rows.append(("ClientHello", "", *(f"{hellos[kind]['client_hello']:,}" for kind in kinds)))
    return table(("certificates", "intermediate CA", *kinds.values()), rows, left=2)


def links(results: Results) -> str:
    """In milliseconds."""
    each = results["links"].values()

    def cell(row: Results) -> str:
        return " / ".join(number(row[key] / 1e3) for key in ("p50_us", "p99_us"))

    def title(link: Results) -> str:
        loss = f", {link['lost_percent']:.1f}% lost" if link["lost_percent"] else ""
        return f"{link['round_trip_ms']} ms{loss}"

    names = _rows(next(iter(each))["first_byte"])
    rows = [(text, *(cell(link["first_byte"][name]) for link in each)) for name, text in names]
    counts = (min(row["count"] for row in link["first_byte"].values()) for link in each)
    rows.append(("handshakes of each", *map(number, counts)))
    header = ("first byte in ms, P50 / P99", *map(title, each))
    return f"{machine(results)}\n{table(header, rows)}"


def choice(results: Results) -> str:
    """What to run, beside the figures that speak for it."""
    nearest = results["links"]["0.2ms"]["first_byte"]
    advice = {
        N32: "Peers meet often in a data centre, and you want SHA-256 at its full width",
        N16: "The same, and 128-bit hashes will do: the least CPU",
        W16: "Bytes count for more than CPU: slow, lossy or metered links",
        ML_DSA: "Peers seldom meet twice, so most handshakes would be misses",
    }
    rows = (
        (
            when,
            f"`{name}`" if name in SUITES else "plain ML-DSA-44",
            *(nearest.get(kind, {}).get("bytes") for kind in (name, f"{name}-miss")),
            nearest[name]["p50_us"] / 1e3,
        )
        for name, when in advice.items()
    )
    return table(
        ("when", "choose", "bytes", "on a miss", "P50 on the 0.2 ms link, ms"), rows, left=2
    )


def parts(results: Results) -> dict[str, str]:
    """Each one by the name of its place in the page."""
    return {
        "machine": machine(results),
        "schemes": schemes(results),
        "mutual-in-memory": memory(results),
        "under-load": load(results),
        "provisioning": provisioning(results),
        "flights": flights(results),
        "losses": comparison.losses_table(results),
        "beside-the-paper": comparison.paper_table(results),
    }


def report(results: Results) -> str:
    """The page's tables, and then those that only a run prints."""
    more = {
        "wots": f"{_WOTS_METHOD}\n{wots(results)}",
        "images": images(results),
        "over-tcp": f"{_TCP_METHOD}\n{tcp(results)}",
        "targets": comparison.targets_table(results),
    }
    return "\n".join(f"## {name}\n\n{text}" for name, text in (parts(results) | more).items())
