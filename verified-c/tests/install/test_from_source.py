"""The source archive and a git clone, built in a folder with a space, one with each compiler.

They share this checkout's build/deps, and are not optimised, to keep the test short.
"""

import shutil
import tarfile
from pathlib import Path

import pytest
from install_rig import DEPS, TOP, make, run

CLANG = "build/deps/clang/bin/clang --no-default-config --sysroot=/"


def dist(checkout):
    return checkout / make("dist", cwd=checkout).split()[-1]


def names_in(archive):
    with tarfile.open(archive) as tar:
        return tar.getnames()


@pytest.fixture
def unpacked(tmp_path):
    folder = tmp_path / "my sources"
    folder.mkdir()
    run("tar", "-xf", dist(TOP), "-C", folder)
    (top,) = folder.iterdir()
    return top


def install_and_run_demo(checkout, prefix, *settings):
    (checkout / "build").mkdir()
    (checkout / "build" / "deps").symlink_to(DEPS)
    make(
        "-j2",
        "install",
        f"PREFIX={prefix}",
        "CFLAGS=-O0",
        "WERROR=-Werror",
        *settings,
        cwd=checkout,
    )
    shutil.rmtree(checkout)
    table = run(prefix / "bin" / "looma", "demo", "--rounds", "3", cwd=prefix.parent)
    for kind in "dual", "hit", "miss", "retry", "plain":
        assert kind in table.lower()
    return run("readelf", "-p", ".comment", prefix / "lib" / "liblooma.so")


def test_the_archive_has_one_top_folder_no_build_output_and_makes_itself_again(unpacked):
    names = names_in(dist(TOP))
    assert {Path(name).parts[0] for name in names} == {unpacked.name}
    assert f"{unpacked.name}/LICENSE" in names
    assert not {Path(name).parts[1] for name in names} & {"build", ".git"}
    assert names_in(dist(unpacked)) == names


def test_the_demo_runs_when_installed_from_the_archive(unpacked, tmp_path):
    install_and_run_demo(unpacked, tmp_path / "my prefix")


@pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")
def test_the_demo_runs_when_installed_from_a_clone_with_clang(unpacked, tmp_path):
    someone = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    plain = {"GIT_CONFIG_GLOBAL": "/dev/null"}
    for step in ["init"], ["add", "--all"], [*someone, "commit", "-m", "Import"]:
        run("git", *step, cwd=unpacked, env=plain)
    run("git", "clone", unpacked.as_uri(), tmp_path / "my clone")
    compilers = install_and_run_demo(tmp_path / "my clone", tmp_path / "my prefix", f"CC={CLANG}")
    assert "clang version" in compilers
