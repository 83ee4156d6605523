"""The manual's shell blocks run, its links lead somewhere, and it is installed."""

import os
import random
import re
import shlex
import socket
from contextlib import suppress
from pathlib import Path

import pytest
from install_rig import DEPS, OPENSSL, PICOTLS, TOP, attempt, make, run

PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
# The README's other two blocks need a service to carry, and stock programs. The tests of the tunnel
# and the provider run those.
RUN_ELSEWHERE = "looma tunnel server|OPENSSL_CONF"
PORTS = "4433|7443"
# The targets that really run. The others are long or need a prover, and get a dry run.
# docs/architecture.md says so.
QUICK_TARGETS = "demo", "install", "interop"
# make gets back the variables that the pages' own commands need changed.
MAKE = ["env", "-u", "PICOTLS", "-u", "LD_LIBRARY_PATH"]
MAKE += [f"{it}={os.environ[it]}" for it in ("HOME", "PICOTLS") if it in os.environ]
MAKE += ["make", "-C", str(TOP)]
PRELUDE = f"""
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
make() {{ case $1 in {"|".join(QUICK_TARGETS)}) {shlex.join(MAKE)} "$@"; esac; }}
sleep() {{ [ $((naps += 1)) -lt 120 ] || exit 1; command sleep "$@"; }}
"""


def blocks_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [it for it in blocks if page.name != "README.md" or not re.search(RUN_ELSEWHERE, it)]


def long_make_lines():
    blocks = "".join(block for page in PAGES for block in blocks_of(page))
    lines = [shlex.split(it, comments=True) for it in re.findall(r"(?m)^make (.*)", blocks)]
    return [words for words in lines if words[0] not in QUICK_TARGETS]


def free_port():
    """Below the range that the kernel gives to outgoing connections, one of which could take it."""
    for port in random.sample(range(10000, 32000), 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no free port")


@pytest.mark.parametrize("page", [*filter(blocks_of, PAGES)], ids=lambda page: page.name)
def test_a_pages_shell_blocks_run(tmp_path, page):
    make("install", f"PREFIX={tmp_path}/.local")
    (tmp_path / ".local/bin/pkg-config").symlink_to(DEPS / "pkgconf/bin/pkgconf")
    for folder in "interop", "testvectors":
        (tmp_path / folder).symlink_to(TOP / folder)
    first_run = TOP / "docs/start.md"
    blocks = blocks_of(page)
    if page != first_run:
        blocks = [blocks_of(first_run)[0], *blocks]
    ports = {port: str(free_port()) for port in PORTS.split("|")}
    script = re.sub(rf"\b({PORTS})\b", lambda port: ports[port[0]], "".join(blocks))
    env = {
        "HOME": str(tmp_path),
        "PATH": f"{tmp_path}/.local/bin:{os.environ['PATH']}",
        "INTEROP_OUT": str(tmp_path / "results"),
    }
    if "pip install" in script:  # pip's own settings are under the real one
        script = f"HOME={Path.home()}\n{script}"
    if "-lcrypto" in script:
        env |= {"PICOTLS": str(PICOTLS), "CPATH": f"{OPENSSL}/include"}
        env |= dict.fromkeys(("LIBRARY_PATH", "LD_LIBRARY_PATH"), f"{OPENSSL}/lib")
    run("bash", "-ec", PRELUDE + script, cwd=tmp_path, env=env)


@pytest.mark.parametrize("words", long_make_lines(), ids=" ".join)
def test_a_long_make_line_passes_a_dry_run_that_uses_its_variables(words):
    commands = make("--dry-run", *words)
    for _, _, value in (word.partition("=") for word in words):
        assert value in commands


def test_each_target_that_the_text_names_exists():
    rules = attempt("make", "--print-data-base", "--question", "help", cwd=TOP).stdout
    named = set(re.findall(r"`make ([a-z][\w/-]*)", "".join(page.read_text() for page in PAGES)))
    assert named - set(re.findall(r"(?m)^([\w/-]+):", rules)) == set()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_pages_that_the_headers_name_are_installed(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include").iterdir())
    named = set(re.findall(r"docs/\w+\.md", headers))
    assert named
    for path in named:
        assert (prefix / "share/doc/looma" / path).is_file()


def test_the_pages_that_the_installed_manual_links_to_are_installed(prefix):
    for page in (prefix / "share/doc/looma" / it.relative_to(TOP) for it in PAGES):
        for path in re.findall(r"\]\((?!https?:)([^)#]*\.md)", page.read_text()):
            assert (page.parent / path).is_file(), f"{page.name}: {path}"
