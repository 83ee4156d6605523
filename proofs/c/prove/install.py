"""Unpacks pinned Debian packages under build/deps, without root: python -m prove.install PIN."""

import io
import os
import re
import shutil
import sys
import tarfile
import tomllib
from pathlib import Path

from deps.common import DEPS, SetupError, download, name_of, once

WRAPPER = """#!/bin/sh
here=$(dirname "$0")/..
conda=$here/../provers
libc=$conda/x86_64-conda-linux-gnu/sysroot/lib64
exec "$libc/ld-linux-x86-64.so.2" --library-path "$libc:$conda/lib:$here/usr/lib" \\
  "$here/usr/bin/{program}" "$@"
"""


def mirror() -> str:
    if named := os.environ.get("DEBIAN_MIRROR"):
        return named.rstrip("/")
    apt = Path("/etc/apt")
    for path in [*apt.glob("sources.list"), *sorted(apt.glob("*.d/*")), *apt.glob("mirrors/*")]:
        if path.is_file() and os.access(path, os.R_OK):
            text = path.read_text(errors="replace")
            if found := re.search(r"^[^#\n]*?(https?://[^/\s]+/debian)/?(\s|$)", text, re.M):
                return found[1]
    raise SetupError(
        "CBMC comes from Debian's archive, and apt names no Debian mirror here; "
        "set DEBIAN_MIRROR to the URL of one (the folder that holds pool/)"
    )


def payload(package: Path) -> bytes:
    """A .deb is an ar archive: 8 bytes of magic, then members with 60-byte headers."""
    data, at = package.read_bytes(), 8
    while not data.startswith(b"data.tar", at):
        size = int(data[at + 48 : at + 58])
        at += 60 + size + size % 2
    return data[at + 60 :]


def unpack(pool_path: str, sha256: str, place: Path) -> None:
    package = download(Path(pool_path).name, sha256, lambda: f"{mirror()}/{pool_path}")
    with tarfile.open(fileobj=io.BytesIO(payload(package))) as tar:
        for member in tar:
            if member.name.startswith(("./usr/bin/", "./usr/lib/")):
                tar.extract(member, place)


def install(pin: Path) -> None:
    settings = tomllib.loads(pin.read_text())
    place = DEPS / name_of(pin)

    def job() -> None:
        shutil.rmtree(place, ignore_errors=True)
        for pool_path, sha256 in settings["packages"].items():
            unpack(pool_path, sha256, place)
        (place / "bin").mkdir()
        for program in settings["programs"]:
            wrapper = place / "bin" / program
            wrapper.write_text(WRAPPER.format(program=program))
            wrapper.chmod(0o755)

    once(pin, place, job)


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]))
    except (SetupError, OSError) as error:
        sys.exit(f"error: {error}")
