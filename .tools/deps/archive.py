"""C sources that ship inside a crate or a PyPI sdist."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path, PurePosixPath
from typing import Any

from .common import DEPS, SetupError, check, download, name_of, once, require, run


def fetch_crate(name: str, version: str, sha256: str) -> Path:
    """Cargo downloads it, so that the user's registry settings apply."""
    require("cargo", "install Rust 1.85 or later")
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    pattern = f"registry/cache/*/{name}-{version}.crate"
    if not any(home.glob(pattern)):
        # Naming the registry makes cargo follow a mirror that replaces it.
        command = ["cargo", "info", "--registry", "crates-io", f"{name}@{version.split('+')[0]}"]
        run(f"downloading {name}", command, cwd=DEPS)
    for path in home.glob(pattern):
        check(path, sha256)
        return path
    raise SetupError(f"cargo left no {name}-{version}.crate under {home}")


def pip_settings() -> dict[str, str]:
    """From `config list`, because `config get` overlooks the machine's own pip.conf."""
    command = [sys.executable, "-m", "pip", "config", "list"]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    settings: dict[str, str] = {}
    for section in "global", "install", ":env:":  # the last one wins
        settings.update(re.findall(rf"^{section}\.([\w-]+)='(.+)'$", listing, re.MULTILINE))
    return settings


def fetch_sdist(name: str, version: str, sha256: str) -> Path:
    """Not through pip, which would run the sdist's build code."""
    file_name = f"{name}-{version}.tar.gz"

    def locate() -> str:
        # Slow to import, and most runs download nothing.
        from pypi_simple import PYPI_SIMPLE_ENDPOINT, NoSuchProjectError, PyPISimple

        settings = pip_settings()
        # Behind a proxy with a CA of its own, pip is often the only tool that was told of it.
        if bundle := settings.get("cert"):
            os.environ["REQUESTS_CA_BUNDLE"] = os.environ["SSL_CERT_FILE"] = bundle
        try:
            with PyPISimple(settings.get("index-url", PYPI_SIMPLE_ENDPOINT)) as index:
                packages = index.get_project_page(name, timeout=300).packages
        except NoSuchProjectError:
            packages = []
        for package in packages:
            if package.filename == file_name:
                return package.url
        raise SetupError(f"the Python package index does not list {file_name}")

    return download(file_name, sha256, locate)


def unpack(archive: Path, folder: str, target: Path) -> None:
    """Takes the regular files below `folder`, which is relative to the archive's top folder."""
    with tarfile.open(archive) as tar:
        for member in tar:
            path = PurePosixPath(*PurePosixPath(member.name).parts[1:])
            if member.isfile() and path.is_relative_to(folder) and ".." not in path.parts:
                member.name = str(path.relative_to(folder))
                tar.extract(member, target)


def cmake(name: str, settings: dict[str, Any]) -> None:
    source, build = DEPS / name / "src", DEPS / name / "build"
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    options = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_POSITION_INDEPENDENT_CODE": "ON",
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        "CMAKE_C_FLAGS": "-ffunction-sections -fdata-sections",
        "BUILD_SHARED_LIBS": "OFF",
        **settings.get("options", {}),
    }
    defines = [f"-D{key}={value}" for key, value in options.items()]
    run(f"configuring {name}", ["cmake", "-GNinja", "-S", source, "-B", build, *defines], env=env)
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    run(f"building {name}", ["ninja", jobs, "-C", build, *settings["targets"]], env=env)


def install(pin: Path) -> None:
    settings = tomllib.loads(pin.read_text())
    place = DEPS / name_of(pin)

    def job() -> None:
        if "cmake" in settings:
            require((os.environ.get("CC") or "cc").split()[0], "install a C compiler")
            require((os.environ.get("CXX") or "c++").split()[0], "install a C++ compiler")
        if "crate" in settings:
            archive = fetch_crate(settings["crate"], settings["version"], settings["sha256"])
        else:
            archive = fetch_sdist(settings["sdist"], settings["version"], settings["sha256"])
        shutil.rmtree(place, ignore_errors=True)
        unpack(archive, settings.get("folder", "."), place / "src")
        if "cmake" in settings:
            cmake(place.name, settings["cmake"])

    once(pin, place, job)
