"""The fleet's processes, each on a loopback port that stays its own across restarts."""

import json
import socket
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path


class SoakError(Exception):
    """The run could not be made. A missed target is no error."""


class Process:
    """It is ready once it has printed a line. A node's lines are reports of its counters."""

    def __init__(self, name: str, command: list[str], folder: Path) -> None:
        self.name, self.command, self.errors = name, command, folder / f"{name}.err"
        self.report: dict[str, int] = {}
        self.start()

    def start(self) -> None:
        with self.errors.open("a") as errors:
            self._process = subprocess.Popen(self.command, stdout=subprocess.PIPE, stderr=errors)
        assert self._process.stdout
        if not self._process.stdout.readline():
            raise SoakError(f"{self.name} did not start; see {self.errors}")
        self._reader = threading.Thread(target=self._read_reports, daemon=True)
        self._reader.start()

    def _read_reports(self) -> None:
        for line in self._process.stdout or ():
            self.report = json.loads(line)

    def kill(self) -> None:
        self._process.kill()
        self._reader.join()
        self._process.wait()

    def resident_bytes(self) -> int:
        if self._process.poll() is not None:
            raise SoakError(f"{self.name} ended by itself; see {self.errors}")
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) * 1024


class Site:
    """A folder with a CA. Leaving the stack kills every process that was started in it."""

    def __init__(self, programs: Path, folder: Path, stack: ExitStack) -> None:
        self.looma, self.soak = str(programs / "looma"), str(programs / "looma-soak")
        self.folder, self._stack = folder, stack
        folder.mkdir(parents=True)
        self.ca, self.ca_key = str(folder / "ca.crt"), str(folder / "ca.key")
        self._run_looma("make-ca", "--cert", self.ca, "--key", self.ca_key)
        self.keydist_address = self.reserve_address()

    def _run_looma(self, *arguments: str) -> None:
        subprocess.run([self.looma, *arguments], check=True, stdout=subprocess.DEVNULL)

    def reserve_address(self) -> str:
        reservation = self._stack.enter_context(socket.socket())
        reservation.bind(("127.0.0.1", 0))
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return f"127.0.0.1:{reservation.getsockname()[1]}"

    def issue(self, name: str) -> list[str]:
        """The options that give a process this identity."""
        files = ["--cert", f"{self.folder}/{name}.crt", "--key", f"{self.folder}/{name}.key"]
        issuer = ["--ca-cert", self.ca, "--ca-key", self.ca_key]
        self._run_looma("make-cert", "--name", name, *files, *issuer)
        return [*files, "--ca", self.ca]

    def start(self, name: str, command: list[str]) -> Process:
        process = Process(name, command, self.folder)
        self._stack.callback(process.kill)
        return process

    def start_keydist(self) -> Process:
        options = ["--listen", self.keydist_address, "--store", f"{self.folder}/keydist.db"]
        return self.start("keydist", [self.looma, "keydist", *self.issue("127.0.0.1"), *options])

    def delete_store(self) -> None:
        for path in self.folder.glob("keydist.db*"):
            path.unlink()
