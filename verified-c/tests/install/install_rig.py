"""Runs make and compilers as a user would: outside the make that runs the tests."""

import os
import shlex
import subprocess
from pathlib import Path

TOP = Path(__file__).parents[3]
DEPS = TOP / "build" / "deps"
EXAMPLES = TOP / "verified-c" / "examples"
PICOTLS = Path(os.environ.get("PICOTLS", DEPS / "picotls" / "src"))
OPENSSL = DEPS / "openssl"
WITH_OPENSSL = [f"-I{OPENSSL}/include", f"-L{OPENSSL}/lib", "-lcrypto", f"-Wl,-rpath,{OPENSSL}/lib"]
TIMEOUT = 3600

OF_MAKE = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "VARIANT", "DESTDIR", "PREFIX", "LIBDIR"}
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in OF_MAKE}
STRICT_CC = [*shlex.split(os.environ.get("CC", "cc")), "-Wall", "-Wextra", "-Werror"]


def attempt(*command, env=None, **options):
    return subprocess.run(
        [str(word) for word in command],
        env={**ENVIRONMENT, **(env or {})},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=False,
        **options,
    )


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


def make(*arguments, cwd=TOP):
    return run("make", *arguments, cwd=cwd)


def pkg_config(prefix, *arguments):
    env = {"PKG_CONFIG_LIBDIR": str(prefix / "lib" / "pkgconfig"), "PKG_CONFIG_PATH": ""}
    return shlex.split(run(DEPS / "pkgconf" / "bin" / "pkgconf", *arguments, env=env))


def link_flags(prefix, package):
    return [*pkg_config(prefix, "--cflags", "--libs", package), f"-Wl,-rpath,{prefix}/lib"]
