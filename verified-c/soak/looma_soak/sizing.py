"""The sizing model's figures for a mesh, and its check against a mesh that runs."""

import argparse
import json
import math
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from .model import Mesh, Sizes, cost, mean_batch
from .processes import Site, SoakError

TOLERANCE = 0.25


def run_mesh(site: Site, *options: object) -> tuple[dict[int, Sizes], dict[str, float]]:
    command = [site.soak, "mesh", "--ca", site.ca, "--ca-key", site.ca_key, *map(str, options)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    rows = [json.loads(line) for line in output.splitlines()]
    measured = {} if "height" in rows[-1] else rows.pop()
    heights = [row.pop("height") for row in rows]
    return {height: Sizes(**row) for height, row in zip(heights, rows, strict=True)}, measured


def in_units(size: float) -> str:
    power = int(math.log10(max(size, 1))) // 3
    return f"{size / 1000**power:.3g} {('B', 'KB', 'MB', 'GB', 'TB', 'PB')[power]}"


def table(
    services: int, meshes: list[tuple[str, Mesh]], sizes: dict[int, Sizes], uptime: float
) -> str:
    lines = [
        "| handshakes a second, each | signers | verifiers | from KeyDist | to KeyDist | hits |",
        "|---|--:|--:|--:|--:|---|",
    ]
    for label, mesh in meshes:
        each, count = cost(mesh, sizes, uptime), services * mesh.replicas
        cells = [label, in_units(count * each.signer), in_units(count * each.verifier)]
        cells += [f"{in_units(count * rate)}/s" for rate in (each.delivered, each.uploaded)]
        lines.append(f"| {' | '.join(cells)} | {'yes' if each.fetches else 'no'} |")
    return "\n".join(lines)


def rows_for(mesh: Mesh, rates: list[float]) -> list[tuple[str, Mesh]]:
    first = replace(mesh, rate=rates[0], bytes_per_signature=math.inf)
    rows = [(f"{rate:g}", replace(mesh, rate=rate)) for rate in rates]
    rows.append((f"{rates[0]:g}, following every peer", first))
    rows.append((f"{rates[0]:g}, and with fixed batches", replace(first, follows_demand=False)))
    return rows


def check(site: Site, services: int, mesh: Mesh, speed: int) -> bool:
    """The lifetime and the windows are divided by `speed`, and the rate multiplied by it."""
    mesh = replace(
        mesh,
        rate=mesh.rate * speed,
        lifetime=mesh.lifetime // speed,
        clock_skew=mesh.clock_skew // speed,
        window=mesh.window / speed,
    )
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    batch = mean_batch(mesh, run_mesh(site)[0])[0]
    site.start_keydist("--ca", site.ca, "--timeout", "120")  # It shares cores with the mesh.
    sizes, measured = run_mesh(
        site,
        *("--keydist", site.keydist_address, "--services", services),
        *("--replicas", mesh.replicas, "--peers", mesh.peers, "--calls", round(mesh.rate * 1800)),
        *("--lifetime", mesh.lifetime, "--clock-skew", mesh.clock_skew),
        *("--window", round(mesh.window * 1000), "--start", math.ceil(batch.interval)),
        *("--worth", mesh.bytes_per_signature),
        *("--warm-up", round(batch.valid), "--seconds", round(3 * (batch.valid + mesh.clock_skew))),
    )
    model = cost(mesh, sizes, measured["seconds"], since=0.75 * measured["seconds"])
    print(f"{services * mesh.replicas:,} replicas, {measured['handshakes']:,} handshakes")
    print(f"they ran up to {measured['lag']} s late in {measured['seconds']} s")
    pairs = {
        "signer": (model.signer, measured["signer"]),
        "verifier": (model.verifier, measured["verifier"]),
        "from KeyDist, a second": (model.delivered, measured["delivered"] / measured["seconds"]),
    }
    for name, (expected, found) in pairs.items():
        print(f"{name:24} model {in_units(expected):>8}  measured {in_units(found):>8}")
    print(f"{'hits':24} model {'yes' if model.fetches else 'no':>8}  {measured['hits']:17.1%}")
    print(f"all that a replica keeps resident: {in_units(measured['resident'])}")
    return all(abs(found - expected) <= TOLERANCE * expected for expected, found in pairs.values())


def main() -> int:
    parser = argparse.ArgumentParser(prog="looma_soak.sizing")
    parser.add_argument("programs", type=Path, help="the folder of looma and looma-soak")
    parser.add_argument("work", type=Path, help="a folder to empty and use")
    parser.add_argument("--services", type=int, default=5000)
    parser.add_argument("--replicas", type=int, default=20, help="of each service")
    parser.add_argument("--peers", type=int, default=20, help="services that each talks to")
    parser.add_argument("--rate", type=float, nargs="+", default=[0.01, 0.1, 1, 10])
    parser.add_argument("--worth", type=int, default=8192, help="bytes of records a signature")
    parser.add_argument("--uptime", type=float, default=24, help="of a replica, in hours")
    parser.add_argument("--run", type=int, metavar="SPEED", help="run it, this much faster")
    options = parser.parse_args()
    if min(options.services, options.replicas, options.peers, options.uptime, *options.rate) <= 0:
        parser.error("counts and rates must be above 0")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    mesh = Mesh(options.replicas, options.peers, options.rate[0], bytes_per_signature=options.worth)
    shutil.rmtree(options.work, ignore_errors=True)
    try:
        with ExitStack() as stack:
            site = Site(options.programs, options.work, stack)
            if options.run:
                return 0 if check(site, options.services, mesh, options.run) else 1
            rows = rows_for(mesh, options.rate)
            print(table(options.services, rows, run_mesh(site)[0], 3600 * options.uptime))
            return 0
    except (SoakError, subprocess.CalledProcessError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
