"""nginx's CPU time for a mutual handshake and one request, with the provider and without.

The time is the worker's, over all its threads, so making one-time keys is counted. The servers
take turns. Exits with 1 if the target is missed.
"""

import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from provider_rig import N16, N32, STOCK, TOP, Site, children_of, files_of

ROUNDS, HANDSHAKES, TARGET = 16, 500, 0.65
RIVAL, DEFAULT = "ML-DSA-44", f"{N32}, dual"


def cpu_us(nginx):
    (worker,) = children_of(nginx)
    threads = worker.glob("task/*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1000


def measure(site, nginx, port, env):
    before = cpu_us(nginx)
    address = ["--resolve", f"localhost:{port}:127.0.0.1", "--noproxy", "*"]
    fresh = ["-H", "Connection: close", "--no-sessionid"]
    own = [*files_of("client"), "--cacert", "ca.crt"]
    urls = f"https://localhost:{port}/[1-{HANDSHAKES}]"
    replies = site.run(STOCK / "curl", "-qsS", *address, *fresh, *own, urls, env=env)
    assert replies.count("CN=alice") == HANDSHAKES
    return (cpu_us(nginx) - before) / HANDSHAKES


def main():
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        configuration = Path(name) / "openssl.cnf"
        template = (TOP / "verified-c/adapters/openssl/openssl.cnf.in").read_text()
        configuration.write_text(f'{template}module = "{TOP}/build/lib/ossl-modules/looma.so"\n')
        site = stack.enter_context(Site(Path(name), configuration))
        envs = {
            RIVAL: None,
            DEFAULT: site.provider("", ca="ca.crt"),
            f"{N32} with KeyDist": site.provider("", ca="ca.crt", keydist=site.keydist()),
            f"{N16}, dual": site.provider("", ca="ca.crt", suite=N16),
        }
        servers = {title: (*site.nginx(env, workers=1), env) for title, env in envs.items()}
        times = {title: [] for title in servers}
        for _ in range(ROUNDS):
            for title, server in servers.items():
                times[title].append(measure(site, *server))
    means = {title: statistics.mean(each) for title, each in times.items()}
    for title, mean in means.items():
        print(f"{title:32}{mean:8.0f} us {mean / means[RIVAL]:6.3f}")
    print(f"the target for {DEFAULT} is at most {TARGET}")
    return means[DEFAULT] / means[RIVAL] > TARGET


if __name__ == "__main__":
    sys.exit(main())
