"""Runs both ends of `looma tunnel`. The test itself is the application on either side."""

import os
import socket
import struct
import subprocess
from pathlib import Path

from daemon_rig import PATIENCE, Daemon

LOOMA = Path(os.environ.get("LOOMA_BUILD", "build"), "bin/looma").resolve()
OPENSSL = Path("build/deps/openssl/bin/openssl").resolve()
WEB, DB = "spiffe://a.test/Web", "spiffe://a.test/db"


def looma(*arguments):
    return subprocess.run(
        [LOOMA, *map(str, arguments)], capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def issue(stem, *names, ca="ca"):
    options = [f"--name={name}" for name in names] + [f"--ca-key={ca}.key", f"--ca-cert={ca}.crt"]
    result = looma("make-cert", "--force", *own(stem), *options)
    assert result.returncode == 0, result.stderr


def own(stem):
    return f"--key={stem}.key", f"--cert={stem}.crt"


def connect(address):
    if address.startswith("unix:"):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        connection.connect(address.removeprefix("unix:"))
        return connection
    host, _, port = address.rpartition(":")
    return socket.create_connection((host.strip("[]"), int(port)), PATIENCE)


def read_exactly(connection, length):
    data = bytearray()
    while len(data) < length:
        piece = connection.recv(length - len(data))
        assert piece, "it ended early"
        data += piece
    return bytes(data)


def read_to_end(connection):
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


def is_reset(connection):
    try:
        read_to_end(connection)
    except ConnectionResetError:
        return True
    return False


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def talk(near, far):
    for sender, receiver in ((near, far), (far, near)):
        sender.sendall(b"ping")
        assert read_exactly(receiver, 4) == b"ping"


class Service(Daemon):
    def __init__(self, cleanup, *arguments, monitored=True):
        super().__init__(cleanup, [LOOMA, *arguments], monitored=monitored)

    def metric(self, name):
        return int(self.metrics().get(f"looma_tunnel_{name}", 0))

    def failures(self, cause, alert=None):
        labels = f'cause="{cause}"' + (f',alert="{alert}"' if alert else "")
        return self.metric(f"failures_total{{{labels}}}")

    def resident_bytes(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE")


def side(cleanup, role, *options):
    """Later options take the place of the defaults."""
    chosen = {"--ca": "ca.crt", "--listen": "127.0.0.1:0", "--drain-timeout": "0", "--height": "4"}
    stem = "db" if role == "server" else "web"
    chosen |= {"--key": f"{stem}.key", "--cert": f"{stem}.crt"}
    chosen |= {"--name": DB} if role == "client" else {}
    given = {option.partition("=")[0] for option in options}
    defaults = [f"{name}={value}" for name, value in chosen.items() if name not in given]
    return Service(cleanup, "tunnel", role, *defaults, *options)


class Pair:
    def __init__(self, cleanup, server=(), client=(), path=None):
        self.cleanup = cleanup
        family, place = (socket.AF_UNIX, path) if path else (socket.AF_INET, ("127.0.0.1", 0))
        self.target = cleanup.enter_context(socket.create_server(place, family=family))
        self.target.settimeout(PATIENCE)
        address = f"unix:{path}" if path else f"127.0.0.1:{self.target.getsockname()[1]}"
        self.server = side(cleanup, "server", f"--target={address}", *server)
        self.client = side(cleanup, "client", f"--connect={self.server.address}", *client)

    def dial(self):
        return self.cleanup.enter_context(connect(self.client.address))

    def accept(self):
        far = self.cleanup.enter_context(self.target.accept()[0])
        far.settimeout(PATIENCE)
        return far

    def open(self):
        near, far = self.dial(), self.accept()
        talk(near, far)
        return near, far

    def is_refused(self):
        """A reset can come so soon that it is connect that reports it."""
        try:
            return is_reset(self.dial())
        except ConnectionResetError:
            return True
