"""Runs looma-bench, and nests its lines into the object that becomes bench.json."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Results = dict[str, Any]

FORMAT_VERSION = 1
SECTIONS = (
    "wots",
    "schemes",
    "extracted",
    "images",
    "memory",
    "tcp",
    "flights",
    "load",
    "provisioning",
    "keydist",
)
N32, N16, W16, ML_DSA = "sha256-n32-w4", "sha256-n16-w4", "sha256-n16-w16", "ml-dsa-44"
SUITES = {N32: "n32", N16: "n16", W16: "w16"}

# In the order of the tables' rows.
TITLES = {
    "floor": "floor",
    N32: "**Looma n32, hit**",
    N16: "**Looma n16, hit**",
    W16: "**Looma w16, hit**",
    f"{N32}-miss": "Looma n32, miss",
    f"{N32}-dual": "Looma n32, dual",
    f"{N32}-first-miss": "Looma n32, first miss of a batch",
    f"{N16}-miss": "Looma n16, miss",
    f"{W16}-miss": "Looma w16, miss",
    f"{N32}-miss-intermediate": "Looma n32, miss, intermediate CA",
    f"{N32}@shani": "Looma n32, hit, `shani` back end",
    f"{N32}@avx512-scalar": "Looma n32, hit, `avx512-scalar` back end",
    f"{N32}@avx2": "Looma n32, hit, `avx2` back end",
    f"{N32}@hacl": "Looma n32, hit, `hacl` back end",
    f"{N32}-extracted": "Looma n32, hit, [extracted C](extracted.md)",
    f"{N32}-hacl-gcm": "Looma n32, hit, HACL\\* AES-GCM",
    f"{N32}-falcon": "Looma n32, hit, Falcon-512 key",
    ML_DSA: "ML-DSA-44",
    f"{ML_DSA}-aws-lc": "ML-DSA-44, AWS-LC",
    f"{ML_DSA}-liboqs": "ML-DSA-44, liboqs",
    f"{ML_DSA}-reference": "ML-DSA-44, chain references",
    f"{ML_DSA}-adapter": "ML-DSA-44 as Looma's fallback",
    "falcon-512": "Falcon-512",
    "sphincs-sha2-128f": "SPHINCS+-SHA2-128f",
    "ecdsa-p256": "ECDSA P-256",
    "ed25519": "Ed25519",
    "rsa-2048": "RSA-2048",
    "resumption": "Resumption, with a key exchange",
}


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines()
    fields = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    if "model name" not in fields:
        return platform.machine()
    name, family, model = (fields.get(key) for key in ("model name", "cpu family", "model"))
    return f"{name} (family {family}, model {model})"


def _busy_seconds() -> float:
    """CPU time that the whole machine has spent, or had taken from it by a hypervisor."""
    user, nice, system, _idle, _io, irq, soft, steal = map(
        int, Path("/proc/stat").read_text().split()[1:9]
    )
    return (user + nice + system + irq + soft + steal) / os.sysconf("SC_CLK_TCK")


def _insert(results: Results, line: str) -> None:
    path, value = line.split("\t")
    *folders, name = path.split("/")
    for folder in folders:
        results = results.setdefault(folder, {})
    results[name] = json.loads(value)


def _add_fastest_ml_dsa(schemes: Results) -> None:
    libraries = [schemes[f"{ML_DSA}-aws-lc"], schemes[f"{ML_DSA}-liboqs"]]
    schemes[ML_DSA] = {key: min(each[key] for each in libraries) for key in libraries[0]}


def measure(programs: Path, effort: float, sections: Sequence[str] = SECTIONS) -> Results:
    results: Results = {"version": FORMAT_VERSION, "effort": effort}
    began, busy = time.monotonic(), _busy_seconds()
    for section in sections:
        print(f"  BENCH  {section}", file=sys.stderr, flush=True)
        command = [f"{programs}/looma-bench", section, str(effort), f"{programs}/looma"]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if run.returncode != 0:
            sys.exit(f"error: the section '{section}' failed, so there are no results")
        for line in run.stdout.splitlines():
            _insert(results, line)
    if "schemes" in results:
        _add_fastest_ml_dsa(results["schemes"])
    seconds, own = time.monotonic() - began, os.times()
    others = _busy_seconds() - busy - own.children_user - own.children_system
    results["machine"] |= {
        "cpu": _processor(),
        "cores": len(os.sched_getaffinity(0)),
        "seconds": round(seconds),
        "cores_busy_elsewhere": round(max(0.0, others / seconds), 2),
    }
    return results


def load(path: Path) -> Results:
    try:
        results: Results = json.loads(path.read_text())
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot read {path}: {error}; run `make bench`")
    if results.get("version") != FORMAT_VERSION:
        sys.exit(f"error: {path} is not of format version {FORMAT_VERSION}; run `make bench`")
    return results


def peak_rate(points: Results) -> float:
    """The most handshakes a second at any point of a load figure."""
    return float(max(point["per_second"] for point in points.values()))
