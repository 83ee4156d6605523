"""The extracted library as a user takes it, and the check of its digests."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from looma_interop.peer.hint import Hint, bloom_of
from looma_interop.peer.tags import BATCH, TagHint, tag

HERE = Path("verified-c/extracted")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.mark.parametrize(
    "flags", ["-O2", "-fsanitize=address,undefined -fno-sanitize-recover=all"], ids=["O2", "asan"]
)
def test_folder_builds_alone_and_its_hints_are_the_python_peers(tmp_path, flags):
    folder = shutil.copytree("build/looma-extracted", tmp_path / "taken")
    shutil.copy(HERE / "tests/user.c", folder)
    compiler = os.environ.get("CC", "cc")
    built = run("sh", "-c", f"{compiler} {flags} -I. *.c generated/*.c -o user", cwd=folder)
    assert built.returncode == 0, built.stderr
    ran = run(folder / "user")
    assert ran.returncode == 0, ran.stderr
    got = {name: bytes.fromhex(text) for name, text in map(str.split, ran.stdout.splitlines())}
    batch_id, salt = got["batch_id"], bytes(range(1, 9))
    assert got["hint"] == Hint(bloom_of([batch_id], 4, 20), 20, b"").encode()
    assert got["tag_hint"] == TagHint(salt, b"", tag(salt, BATCH, batch_id)).encode()


@pytest.fixture
def checkout(tmp_path):
    for folder in "spec/src", HERE:
        shutil.copytree(folder, tmp_path / folder)
    assert run("sh", HERE / "digests.sh", "check", cwd=tmp_path).returncode == 0
    return tmp_path


@pytest.mark.parametrize(
    "name",
    [
        "spec/src/verifier.rs",
        "spec/src/portable/signing.rs",
        "spec/src/new.rs",
        f"{HERE}/extract.sh",
        f"{HERE}/generated/looma_spec.c",
        f"{HERE}/generated/new.h",
    ],
)
def test_digests_name_a_changed_file(checkout, name):
    with (checkout / name).open("a") as file:
        file.write("\n")
    checked = run("sh", HERE / "digests.sh", "check", cwd=checkout)
    assert checked.returncode == 1
    assert checked.stderr.splitlines()[1:] == [f"  {name}"]


@pytest.mark.parametrize(
    ("script", "tool"), [(HERE / "extract.sh", "charon"), ("spec/hax.sh", "cargo-hax")]
)
def test_a_missing_tool_is_named(tmp_path, script, tool):
    ran = run("/bin/sh", script, env={"PATH": str(tmp_path)})
    assert ran.returncode == 1
    assert f"{tool} is not on PATH" in ran.stderr
