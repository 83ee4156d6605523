"""Programs from conda-forge, installed from a lock file with no solving and no conda."""

import asyncio
import json
import os
import platform
import shutil
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import InstallerError

from .common import DEPS, SetupError, download, name_of, once


def channel_url() -> str:
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    return f"{alias.rstrip('/')}/conda-forge/" if alias else rattler.Channel("conda-forge").base_url


def fetch(package: dict[str, Any]) -> rattler.RepoDataRecord:
    file_name, subdir = package["file"], package["subdir"]
    path = download(file_name, package["sha256"], lambda: f"{channel_url()}{subdir}/{file_name}")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    record = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, subdir)
    return rattler.RepoDataRecord(record, file_name, path.as_uri(), channel_url())


def install(lock: Path) -> None:
    place = DEPS / name_of(lock)

    def job() -> None:
        if platform.machine() != "x86_64":
            raise SetupError(f"{lock} pins x86-64 packages; run make pin on this machine")
        records = [fetch(package) for package in json.loads(lock.read_text())["packages"]]
        shutil.rmtree(place, ignore_errors=True)
        cache = DEPS / "conda-cache"
        try:
            asyncio.run(rattler.install(records, place, cache_dir=cache, show_progress=False))
        except InstallerError as error:
            raise SetupError(f"cannot unpack {place.name} ({error}); run make again") from error

    once(lock, place, job)


def pin(lock: Path, specs: list[str]) -> None:
    specs = specs or json.loads(lock.read_text())["specs"]
    machine = rattler.VirtualPackage.detect()
    records = asyncio.run(rattler.solve([channel_url()], specs, virtual_packages=machine))
    packages = [
        {"file": record.file_name, "subdir": record.subdir, "sha256": (record.sha256 or b"").hex()}
        for record in sorted(records, key=lambda record: record.file_name)
    ]
    lock.write_text(json.dumps({"specs": specs, "packages": packages}, indent=2) + "\n")
