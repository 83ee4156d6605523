"""What every installer shares: doing a job once, running tools, and checked downloads."""

import fcntl
import hashlib
import http.client
import os
import re
import shutil
import subprocess
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

DEPS = Path("build/deps").resolve()


class SetupError(Exception):
    """A failure that the user can act on, in one line."""


def name_of(pin: Path) -> str:
    return pin.name.split(".")[0]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def once(pin: Path, place: Path, job: Callable[[], None]) -> None:
    """Runs `job`, which fills `place`, unless it has already finished for this very pin."""
    DEPS.mkdir(parents=True, exist_ok=True)
    with (DEPS / f".{place.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        finished = place / f".installed-{sha256_of(pin)[:16]}"
        if not finished.exists():
            print(f"  SETUP  {pin}", flush=True)
            job()
            finished.touch()


def require(program: str, remedy: str) -> None:
    if shutil.which(program) is None:
        raise SetupError(f"{program} not found; {remedy}")


def cause_in(log: Path) -> str:
    """The first line that reports an error, or else the last line."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"\berror:|^CMake Error", line, re.IGNORECASE)]
    return (errors or lines[-1:] or ["no output"])[0][:200]


def run(
    what: str,
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> None:
    """Runs a command with its output in a log, which a failure names."""
    log = DEPS / "logs" / f"{what.replace(' ', '-')}.log"
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as out:
        result = subprocess.run(command, stdout=out, stderr=out, cwd=cwd, env=env, check=False)
    if result.returncode != 0:
        raise SetupError(f"{what} failed ({cause_in(log)}); see {log}, then run make again")


def check(path: Path, sha256: str) -> None:
    """Deletes a file that is not the pinned one, so that the next run fetches it again."""
    if sha256_of(path) != sha256:
        path.unlink()
        raise SetupError(f"{path.name} does not have its pinned SHA-256; deleted, run make again")


def download(file_name: str, sha256: str, locate: Callable[[], str]) -> Path:
    """The checked file, from the download folder or else from the URL that `locate` gives."""
    path = DEPS / "downloads" / file_name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        # Two environments that share a package may be installing at once.
        partial = path.with_name(f"{file_name}.{os.getpid()}.partial")
        try:
            with urllib.request.urlopen(locate(), timeout=300) as reply, partial.open("wb") as out:
                shutil.copyfileobj(reply, out)
            partial.rename(path)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise SetupError(f"cannot download {file_name} ({error}); run make again") from error
        finally:
            partial.unlink(missing_ok=True)
    check(path, sha256)
    return path
