"""The installed examples, built against the installed library as docs/install.md says."""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from install_rig import (
    DEPS,
    PICOTLS,
    STRICT_CC,
    TIMEOUT,
    WITH_OPENSSL,
    attempt,
    link_flags,
    pkg_config,
    run,
)


def build(prefix, folder, name, *flags):
    run(*STRICT_CC, prefix / f"share/doc/looma/examples/{name}.c", *flags, "-o", folder / name)
    return folder / name


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def echo(prefix, pki, picotls, tmp_path_factory):
    """The server has the prebuilt adapter, and the client compiles the adapter's sources."""
    folder = tmp_path_factory.mktemp("echo")
    theirs = ["-isystem", PICOTLS / "include", picotls, *WITH_OPENSSL]
    prebuilt = link_flags(prefix, "looma-picotls")
    server = build(prefix, folder, "echo_server", *prebuilt, *theirs)
    (sources,) = pkg_config(prefix, "--variable=sourcedir", "looma-picotls")
    compiled = [*Path(sources).glob("*.c"), *link_flags(prefix, "looma")]
    client = build(prefix, folder, "echo_client", *compiled, *theirs)
    with running(server, "server.key", "server.crt", "ca.crt", "0", cwd=pki) as process:
        port = process.stdout.readline().split()[-1]
        yield lambda who, name, text: attempt(
            client, f"{who}.key", f"{who}.crt", "ca.crt", port, name, text, cwd=pki
        )


@pytest.mark.parametrize("text", ["hello", "long " * 8000], ids=["short", "long"])
def test_the_echo_pair_authenticates_with_dual_signatures(echo, text):
    result = echo("client", "server", text)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == f"{text}\ndual signatures: 1 sent, 1 accepted\n"


@pytest.mark.parametrize(("who", "name"), [("stranger", "server"), ("client", "another-name")])
def test_the_echo_pair_refuses_a_wrong_certificate(echo, who, name):
    result = echo(who, name, "hello")
    assert result.returncode == 1
    assert "hello" not in result.stdout


@pytest.fixture(scope="module")
def audit(prefix, pki, tmp_path_factory):
    hiredis = ["-isystem", DEPS / "hiredis" / "src", DEPS / "hiredis" / "hiredis.a"]
    folder = tmp_path_factory.mktemp("audit")
    program = build(prefix, folder, "audit", *link_flags(prefix, "looma"), *hiredis)
    return lambda *arguments, lines: attempt(program, *arguments, input="".join(lines), cwd=pki)


@pytest.fixture
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "socket"
    options = ["--port", "0", "--unixsocket", path, "--save", ""]
    with running(DEPS / "valkey/bin/valkey-server", *options, cwd=path.parent) as process:
        deadline = time.monotonic() + TIMEOUT
        with socket.socket(socket.AF_UNIX) as probe:
            while probe.connect_ex(str(path)) != 0:
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
        yield path


def signed(audit, who, *commands):
    result = audit("sign", f"{who}.key", f"{who}.crt", lines=[f"{line}\n" for line in commands])
    return result.stdout.splitlines(keepends=True)


def test_only_the_clients_fresh_requests_are_run_and_logged(audit, store, tmp_path):
    put, add, spare, get = signed(audit, "client", "SET n 5", "INCR n", "INCR n", "GET n")
    (foreign,) = signed(audit, "server", "DEL n")
    requests = [put, add, add, spare.replace("INCR", "DECR"), foreign, "DEL n\n", get]
    served = audit("serve", "ca.crt", "client.crt", tmp_path / "log", store, lines=requests)
    replies = served.stdout.splitlines()
    assert replies[:2] + replies[6:] == ["OK", "6", "6"]
    for reply, cause in zip(replies[2:6], ["replay", "not match", "holder", "empty"], strict=True):
        assert reply.startswith("refused: ")
        assert cause in reply
    log = (tmp_path / "log").read_text().splitlines(keepends=True)
    assert [entry.split(" ", 1)[1] for entry in log] == [put, add, get]
    checked = audit("check", "ca.crt", "client.crt", lines=log)
    assert (checked.returncode, checked.stdout) == (0, "the client signed all 3 entries\n")


def test_the_auditor_finds_an_edited_repeated_or_redated_entry(audit):
    first, second = signed(audit, "client", "SET n 5", "INCR n")
    now = int(time.time())
    for entry, cause in [
        (f"{now} {second.replace('INCR', 'DECR')}", "does not match"),
        (f"{now} {first}", "repeats another"),
        (f"{now + 3600} {second}", "expired"),
    ]:
        checked = audit("check", "ca.crt", "client.crt", lines=[f"{now} {first}", entry])
        assert checked.returncode == 1
        assert checked.stderr.startswith("entry 2: ")
        assert cause in checked.stderr
