"""A failed download or a missing prerequisite stops with one line, and a second run recovers.

The installers run in an empty folder, against a registry of the test's own on the loopback address.
"""

import hashlib
import io
import json
import os
import shutil
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from install_rig import TOP, attempt


def tar_of(files, compression):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


SOURCES = tar_of(
    {
        "thing-1.0.0/thing.c": "int thing;",
        "thing-1.0.0/src/lib.rs": "",
        "thing-1.0.0/Cargo.toml": '[package]\nname = "thing"\nversion = "1.0.0"\n',
    },
    "gz",
)
INDEX = {"name": "thing", "version": "1.0.0", "build": "0", "build_number": 0}
PACKAGE = tar_of(
    {
        "src/thing.c": "int thing;",
        "info/files": "src/thing.c\n",
        "info/index.json": json.dumps(INDEX),
    },
    "bz2",
)
SOURCES_SHA256, PACKAGE_SHA256 = (hashlib.sha256(data).hexdigest() for data in (SOURCES, PACKAGE))
ARCHIVE = f'version = "1.0.0"\nsha256 = "{SOURCES_SHA256}"\n'
LOCKED = {"file": "thing-1.0.0-0.tar.bz2", "subdir": "noarch", "sha256": PACKAGE_SHA256}
PINS = {
    "sdist": ("archive", "thing.archive.toml", f'sdist = "thing"\n{ARCHIVE}'),
    "crate": ("archive", "thing.archive.toml", f'crate = "thing"\n{ARCHIVE}'),
    "conda": ("conda", "thing.conda.json", json.dumps({"packages": [LOCKED]})),
}


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        entry = {"name": "thing", "vers": "1.0.0", "deps": [], "features": {}}
        pages = {
            "/simple/thing/": '<a href="/thing-1.0.0.tar.gz">thing-1.0.0.tar.gz</a>',
            "/config.json": json.dumps({"dl": self.server.url}),
            "/th/in/thing": json.dumps({**entry, "cksum": SOURCES_SHA256}),
        }
        is_page, fault = self.path in pages, self.server.fault
        body = PACKAGE if self.path.endswith(".bz2") else SOURCES
        body = pages[self.path].encode() if is_page else body
        if fault == "hung up":
            return
        if fault == "missing":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/plain" if fault == "portal" else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault == "portal" or (fault == "corrupt" and not is_page):
            body = b"?" * len(body)
        self.wfile.write(body[:-9] if fault == "cut short" and not is_page else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def registry():
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.url, server.fault = f"http://127.0.0.1:{server.server_port}", None
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


@pytest.fixture
def install(registry, tmp_path):
    (tmp_path / "cargo").mkdir()
    (tmp_path / "cargo" / "config.toml").write_text(
        f'source.crates-io.replace-with = "mirror"\nnet.retry = 0\n'
        f'source.mirror.registry = "sparse+{registry.url}/"\n'
    )
    settings = {
        "PYTHONPATH": str(TOP / ".tools"),
        "PIP_INDEX_URL": f"{registry.url}/simple/",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_EXTRA_INDEX_URL": "",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "CONDA_CHANNEL_ALIAS": registry.url,
        "CARGO_HOME": str(tmp_path / "cargo"),
        "PYTHONDONTWRITEBYTECODE": "",  # or each run compiles pip anew
        "no_proxy": "127.0.0.1",
    }

    def run_installer(action, name, text, **env):
        (tmp_path / name).write_text(text)
        command = [sys.executable, "-m", "deps", action, name]
        return attempt(*command, cwd=tmp_path, env={**settings, **env})

    return run_installer


def assert_one_line(result, *words):
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ")
    for word in words:
        assert word in line


@pytest.mark.parametrize("kind", PINS)
def test_a_bad_download_gives_one_line_and_the_next_run_recovers(install, registry, tmp_path, kind):
    installed = tmp_path / "build/deps/thing/src/thing.c"
    for fault in "hung up", "missing", "portal", "corrupt", "cut short":
        registry.fault = fault
        assert_one_line(install(*PINS[kind]), "thing")
        assert not installed.exists()
    registry.fault = None
    assert install(*PINS[kind]).stderr == ""
    assert installed.read_text() == "int thing;"

    shutil.rmtree(tmp_path / "build/deps/thing")
    (kept,) = [*tmp_path.glob("build/deps/downloads/*"), *tmp_path.rglob("*.crate")]
    kept.write_bytes(b"rotted on disk")
    assert_one_line(install(*PINS[kind]), "SHA-256", "run make again")
    assert install(*PINS[kind]).stderr == ""
    assert installed.exists()


def test_a_failed_pip_install_gives_one_line_and_is_not_taken_as_done(install, registry):
    registry.fault = "missing"
    pin = ("python", "thing.requirements.txt", f"thing==1.0.0 --hash=sha256:{SOURCES_SHA256}")
    for _ in range(2):
        assert_one_line(install(*pin), "thing==1.0.0", "run make again")


def test_a_missing_prerequisite_is_named(install, tmp_path):
    action, name, text = PINS["sdist"]
    built = (action, name, f"{text}[cmake]\ntargets = []\n")
    assert_one_line(install(*PINS["crate"], PATH=str(tmp_path)), "cargo not found")
    assert_one_line(install(*built, CC="no-cc"), "no-cc not found", "C compiler")
    assert_one_line(install(*built, CXX="no-c++"), "no-c++ not found", "C++ compiler")
    stamp = tmp_path / "pinned/.tools/setup.requirements.txt"
    result = attempt("make", "PYTHON3=no-python", f"PINNED={tmp_path}/pinned", stamp, cwd=TOP)
    assert result.stderr.startswith("error: no-python not found")
