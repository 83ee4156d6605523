"""Runs `looma keydist` and Valkey, and talks to KeyDist through stock `openssl s_client`.

The messages are written from docs/keydist.md, and the records come from the Python peer.
"""

import hashlib
import http.client
import os
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

from daemon_rig import PATIENCE, Daemon
from looma_interop.peer.batch import Batch
from looma_interop.peer.wire import Reader, uint, vector
from looma_interop.peer.wots import N16
from looma_interop.runner.pki import ML_DSA_44

LOOMA = Path(os.environ.get("LOOMA_BUILD", "build")) / "bin/looma"
OPENSSL = "build/deps/openssl/bin/openssl"
VALKEY = "build/deps/valkey/bin/valkey-server"
REDIS = "build/deps/redis/bin/redis-server"


def end(process):
    with process:
        process.kill()


def name_topic(name):
    return hashlib.sha256(b"Looma name\0" + name.encode()).digest()


class Owner:
    def __init__(self, pki, profile, role):
        self.files = ["-cert", pki.cert(profile, role), "-key", pki.key(profile, role)]
        self.credential = pki.credential(profile, role)
        self.id = self.credential.owner.owner_id

    def batch(self, height=1, **header):
        return Batch.generate(self.credential, N16, height, only=-1).with_header(**header)

    def record(self, height=1, **header):
        return self.batch(height, **header).record.encode()


@dataclass
class Delivery:
    store_id: bytes = bytes(8)
    cursor: int = 0
    records: tuple = ()


def fetch_body(topics, since=None, wait=0):
    """`topics` is a list, or maps each topic to its own cursor."""
    since = since or Delivery()
    cursors = topics if isinstance(topics, dict) else dict.fromkeys(topics, since.cursor)
    interests = b"".join(topic + uint(8, cursors[topic]) for topic in sorted(cursors))
    return since.store_id + uint(1, wait) + vector(3, interests)


class Client:
    def __init__(self, address, ca, files):
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(PATIENCE)
        command = [OPENSSL, "s_client", "-connect", address, "-CAfile", ca, *files]
        command += ["-verify_return_error", "-quiet", "-no_ign_eof", "-nocommands"]
        with theirs:
            self.process = subprocess.Popen(
                command, stdin=theirs, stdout=theirs, stderr=subprocess.PIPE
            )
        self.stream = self.socket.makefile("rb")

    def close(self):
        end(self.process)
        self.stream.close()
        self.socket.close()

    def send(self, route, body=None, headers=""):
        head = f"{'GET' if body is None else 'POST'} {route} HTTP/1.1\r\nHost: keydist\r\n{headers}"
        length = f"Content-Length: {len(body or b'')}\r\n\r\n"
        self.socket.sendall((head + length).encode() + (body or b""))

    def read(self):
        status = int(self.stream.readline().split()[1])
        headers = http.client.parse_headers(self.stream)
        return status, self.stream.read(int(headers.get("Content-Length", -1)))

    def request(self, route, body=None, headers=""):
        self.send(route, body, headers)
        return self.read()

    def is_hung_up_on(self):
        try:
            return self.stream.read() == b""
        except ConnectionResetError:
            return True

    def upload(self, record, members=()):
        status, text = self.request("/v1/key-update", vector(2, b"".join(members)) + record)
        return status, text.decode().strip()

    def store(self, record, members=()):
        assert self.upload(record, members) == (200, "stored")
        return record

    def read_delivery(self):
        status, body = self.read()
        assert status == 200, body
        reader = Reader(body, "the delivery")
        store_id, cursor, list_ = reader.take(8), reader.uint(8), reader.nested(3)
        reader.end()
        records = []
        while list_.remaining:
            records.append(list_.vector(3))
        return Delivery(store_id, cursor, tuple(records))

    def fetch(self, topics, since=None, wait=0):
        self.send("/v1/key-fetch", fetch_body(topics, since, wait))
        return self.read_delivery()


class KeyDist(Daemon):
    def __init__(self, pki, store, options, cleanup, env=None, program=(LOOMA,), files=None):
        self.ca, self.cleanup = pki.ca(ML_DSA_44), cleanup
        command = [*program, "keydist", "--store", store]
        own = {"ca": self.ca, "cert": pki.cert(ML_DSA_44, "server")}
        own |= {"key": pki.key(ML_DSA_44, "server"), **(files or {})}
        command += [f"--{name}={path}" for name, path in own.items()]
        super().__init__(cleanup, [*command, "--listen", "127.0.0.1:0", *options], env)

    def refusal(self):
        assert self.finish() == 2
        return "".join(self.log)

    def connect(self, owner):
        client = Client(self.address, self.ca, owner.files if owner else [])
        self.cleanup.callback(client.close)
        return client

    def connect_tcp(self, address=None):
        host, port = (address or self.address).split(":")
        return self.cleanup.enter_context(socket.create_connection((host, int(port)), PATIENCE))

    def metric(self, name):
        return int(self.metrics()[f"looma_keydist_{name}"])


def reserve_port(cleanup):
    """The port stays reserved, so that nothing else takes it between two starts."""
    reservation = cleanup.enter_context(socket.socket())
    reservation.bind(("127.0.0.1", 0))
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return reservation.getsockname()[1]


class Valkey:
    def __init__(self, folder, cleanup, *options, program=(VALKEY,), ready="Ready to accept"):
        self.cleanup, self.options, self.program, self.ready = cleanup, options, program, ready
        self.port = reserve_port(cleanup)
        self.folder = folder / str(self.port)
        self.folder.mkdir()
        self.url = f"valkey://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        command = [*self.program, "--bind", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(
            [*command, "--dir", self.folder, *map(str, self.options)],
            stdout=subprocess.PIPE,
            text=True,
        )
        self.cleanup.callback(end, self.process)
        assert any(self.ready in line for line in self.process.stdout)

    def call(self, command):
        """The first line of the reply, or the text of a bulk string."""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(command.encode() + b"\r\n")
            with connection.makefile("rb") as reply:
                line = reply.readline().decode().strip()
                return reply.read(int(line[1:])).decode() if line[0] == "$" else line
