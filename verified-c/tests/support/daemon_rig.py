"""A `looma` subcommand that serves until the test ends, with its log and its monitor."""

import http.client
import os
import subprocess
import threading
import time

PATIENCE = 120


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)


class Daemon:
    """Every test ends with a clean stop, which is also when the sanitizers report leaks."""

    def __init__(self, cleanup, command, env=None, monitored=True):
        command = [*map(str, command), *(["--monitor=127.0.0.1:0"] if monitored else [])]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdout=pipe, stderr=pipe, text=True, env={**os.environ, **(env or {})}
        )
        self.log = []
        self.logger = threading.Thread(target=self._read_log)
        self.logger.start()
        cleanup.callback(self.stop)
        self.address = self._read_address()
        self.monitor = self._read_address() if monitored else None

    def _read_address(self):
        """Empty if it refused to start."""
        return self.process.stdout.readline().strip().rpartition(" ")[2]

    def _read_log(self):
        for line in self.process.stderr:
            self.log.append(line)

    def logged(self, text):
        return sum(text in line for line in self.log)

    def finish(self):
        with self.process:
            try:
                return self.process.wait(PATIENCE)
            finally:
                self.process.kill()
                self.logger.join()

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            assert self.finish() == 0, "".join(self.log)

    def kill(self):
        self.process.kill()
        self.finish()

    def get(self, route):
        connection = http.client.HTTPConnection(self.monitor, timeout=PATIENCE)
        connection.request("GET", route)
        reply = connection.getresponse()
        result = reply.status, reply.read().decode()
        connection.close()
        return result

    def metrics(self):
        lines = self.get("/metrics")[1].splitlines()
        return dict(line.split() for line in lines if not line.startswith("#"))
