"""Stock `openssl s_client` and `s_server` behind the shim's commands. They know no Looma."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from looma_interop.peer.certificates import SERVER_NAME
from looma_interop.peer.endpoint import dial
from looma_interop.runner.party import Implementation, Seat, ThreadParty
from looma_interop.runner.relay import Link, relay


def openssl(executable: Path) -> Implementation:
    return Implementation("openssl", lambda seat: ThreadParty(seat, _Tool(executable, seat).obey))


class _Tool:
    def __init__(self, executable: Path, seat: Seat) -> None:
        self._executable = executable
        self._seat = seat

    def obey(self, command: str) -> str:
        match command.split():
            case ["connect", port, data]:
                succeeded = self._connect(int(port), bytes.fromhex(data))
            case ["serve", port, authentication]:
                succeeded = self._serve(int(port), mutual=authentication == "mutual")
            case _:
                raise NotImplementedError(command)
        return "ok" if succeeded else "refused, as its standard error explains"

    def _connect(self, port: int, data: bytes) -> bool:
        arguments = ["s_client", "-connect", f"127.0.0.1:{port}", "-quiet", "-no_ign_eof"]
        arguments += ["-nocommands", "-servername", SERVER_NAME, "-verify_hostname", SERVER_NAME]
        with self._run(arguments) as (stdin, stdout):
            stdin.write(data)
            stdin.flush()
            return stdout.read(len(data)) == data

    def _serve(self, port: int, *, mutual: bool) -> bool:
        # s_server cannot echo, but -rev reverses each line, and the runner's data is a palindrome.
        arguments = ["s_server", "-accept", "127.0.0.1:0", "-naccept", "1", "-rev"]
        with self._run(arguments + ["-Verify", "4"] * mutual) as (_, stdout):
            address = next((line for line in stdout if line.startswith(b"ACCEPT ")), None)
            if address is None:
                return False
            with dial(port) as runner, dial(int(address.rpartition(b":")[2])) as server:
                relay(runner, server, Link(), self._seat.timeout, [])
            return b" 1 server accepts that finished" in stdout.read()

    @contextmanager
    def _run(self, arguments: list[str]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        settings = self._seat.settings
        command: list[str | Path] = [self._executable.absolute(), *arguments, "-tls1_3"]
        command += ["-cert", settings.cert, "-key", settings.key]
        command += ["-verifyCAfile", settings.ca, "-verify_return_error"]
        command += ["-groups", ":".join(group.name for group in settings.groups)]
        command += ["-keylogfile", settings.keylog]
        self._seat.log(f"{self._seat.label}: {' '.join(map(str, command))}")
        pipe = subprocess.PIPE
        with self._seat.stderr.open("ab") as stderr:
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr)
        watchdog = threading.Timer(self._seat.timeout, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            with process:
                assert process.stdin
                assert process.stdout
                yield process.stdin, process.stdout
        finally:
            watchdog.cancel()
