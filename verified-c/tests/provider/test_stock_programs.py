"""Unmodified nginx, curl and Python, with the provider."""

import os
import re
import signal

import pytest
from provider_rig import (
    LOOMA,
    N16,
    N32,
    OLD_LOOMA,
    PEER,
    STOCK,
    TOP,
    W16,
    eventually,
    files_of,
    free_port,
)


def duals(sent, accepted, count=1):
    return sorted([f"sent dual ({sent})", f"accepted dual ({accepted})"] * count)


@pytest.mark.parametrize(("servers", "clients"), [(N32, N32), (N16, W16)])
def test_curl_and_nginx_authenticate_each_other_with_looma(site, servers, clients):
    _, port = site.nginx(site.provider("nginx.log", suite=servers))
    result = site.curl(port, site.provider("curl.log", suite=clients))
    assert (result.stdout.split()[:1], result.stderr) == (["CN=alice"], "")
    assert sorted(site.signatures("curl.log")) == duals(clients, servers)
    assert sorted(site.signatures("nginx.log")) == duals(servers, clients)


@pytest.mark.parametrize("with_provider", ["nginx", "curl"])
def test_a_peer_without_the_provider_gets_plain_tls(site, with_provider):
    env = {with_provider: site.provider("log")}
    _, port = site.nginx(env.get("nginx"))
    assert site.curl(port, env.get("curl")).stdout.startswith("CN=alice")
    assert site.log("log") == ""


def test_each_worker_signs_from_keys_of_its_own_before_and_after_a_reload(site):
    nginx, port = site.nginx(site.provider("nginx.log"))
    curl = site.provider("curl.log", ca="ca.crt")
    workers, answers = set(), []

    def has_met(count):
        answers.append(site.curl(port, curl))
        workers.update(answers[-1].stdout.split()[1:])
        return len(workers) == count

    eventually(lambda: has_met(3))
    assert all(answer.returncode == 0 for answer in answers)
    site.issue("server", "localhost")
    nginx.send_signal(signal.SIGHUP)
    eventually(lambda: has_met(6))
    assert set(re.findall(r"\[(\d+)\]: sent dual", site.log("nginx.log"))) == workers


def test_the_applications_own_verification_decides(site):
    site.run(LOOMA, "make-ca", *files_of("other"), "--name", "Other")
    site.issue("stranger", "mallory", ca="other")
    _, port = site.nginx(site.provider("nginx.log", ca="other.crt"))
    # The provider's own CAs neither add trust nor take it away.
    assert "400" in site.curl(port, site.provider("a.log"), who="stranger").stdout
    assert site.curl(port, site.provider("b.log", ca="ca.crt"), ca="other.crt").returncode == 60
    assert site.curl(port, site.provider("c.log", ca="other.crt")).stdout.startswith("CN=alice")
    assert f"accepted dual ({N32})" in site.signatures("c.log")


def test_the_application_sees_the_peers_true_key(site):
    _, port = site.nginx(site.provider("nginx.log"))
    result = site.curl(port, site.provider("curl.log"), more=["-v"])
    assert "looma-sha256-n32-w4" in result.stderr
    assert re.search(r"Certificate level 0: Public key type ML-DSA-44", result.stderr)


def converse(client, line="hello\n"):
    print(line, end="", file=client.stdin, flush=True)
    assert client.stdout.readline() == line


def last_two(site, log):
    return sorted(site.signatures(log)[-2:])


@pytest.mark.parametrize("server", ["python", "looma"])
def test_a_python_client_gets_hits_through_keydist(site, server):
    keydist = site.keydist()
    settings = {"keydist": keydist, "ca": "ca.crt"}
    port = (
        site.serve(*PEER, "serve", env=site.provider("server.log", **settings))
        if server == "python"
        else site.looma_server("--keydist", keydist)
    )
    client = site.start(*PEER, "connect", port, env=site.provider("client.log", **settings))
    hits = [f"accepted hit ({N32})", f"sent hit ({N32})"]
    eventually(lambda: converse(client) or last_two(site, "client.log") == hits)


def test_looma_client_gets_hits_from_a_python_server(site):
    keydist = site.keydist()
    port = site.serve(*PEER, "serve", env=site.provider("log", keydist=keydist, ca="ca.crt"))
    to = ["--connect", f"127.0.0.1:{port}", "--name", "localhost", "--keydist", keydist]
    rounds = ["--count", "100000", "--pause", "20", "--quiet"]
    client = site.start(LOOMA, "client", *files_of("client"), "--ca", "ca.crt", *to, *rounds)
    hits = [f"accepted hit ({N32})", f"sent hit ({N32})"]
    eventually(lambda: client.poll() is not None or last_two(site, "log") == hits)
    assert client.poll() is None


def test_a_child_of_fork_signs_with_keys_that_its_parent_has_not_used(site):
    """The server's marks would refuse a key that signed twice."""
    port = site.looma_server()
    site.run(*PEER, "connect", port, env=site.provider("log"), input="a\nb\nfork\nc\n")
    signers = re.findall(r"\[(\d+)\]: sent dual", site.log("log"))
    assert (len(signers), len(set(signers))) == (4, 2)


@pytest.mark.skipif(not OLD_LOOMA.exists(), reason="this checkout lacks the first release")
def test_a_peer_of_the_first_release_completes_its_handshake_in_either_role(site):
    env = site.provider("log", keydist=site.keydist(), ca="ca.crt")
    port = site.looma_server(looma=OLD_LOOMA)
    assert site.run(*PEER, "connect", port, env=env, input="hello\n") == "hello\n"
    to = ["--connect", f"127.0.0.1:{site.serve(*PEER, 'serve', env=env)}", "--name", "localhost"]
    told = site.run(OLD_LOOMA, "client", *files_of("client"), "--ca", "ca.crt", *to)
    assert "sent plain (ml-dsa-44), accepted plain (ml-dsa-44)" in told


def owner_of(site, certificate):
    return re.search(r"owner_id\W+(\w{64})", site.run(LOOMA, "inspect", certificate))[1] + "\n"


def with_deny_list(site, text):
    (site.folder / "deny").write_text(text)
    own = site.folder / "own.cnf"
    own.write_text(f"{site.configuration.read_text()}deny = deny\n")
    return {**site.provider("log", ca="ca.crt"), "OPENSSL_CONF": str(own)}


def test_a_running_worker_follows_changes_of_the_deny_list(site):
    _, port = site.nginx(with_deny_list(site, "# nobody\n"), workers=1)
    curl = site.provider("curl.log")
    first = site.curl(port, curl).stdout
    assert first.startswith("CN=alice")
    (site.folder / "deny").write_text(owner_of(site, "client.crt"))
    eventually(lambda: site.curl(port, curl).returncode != 0)
    (site.folder / "deny").write_text("# nobody again\n")
    eventually(lambda: site.curl(port, curl).stdout == first)


def test_a_revoked_key_cannot_sign_through_looma(site):
    env = with_deny_list(site, owner_of(site, "server.crt"))
    result = site.attempt(*PEER, "connect", site.looma_server(), env=env, input="hello\n")
    assert (result.returncode, result.stdout, site.signatures("log")) == (1, "", [])


def test_the_readmes_lines_run(site):
    blocks = re.findall(r"```sh\n(.*?)```", (TOP / "README.md").read_text(), re.DOTALL)
    (block,) = (block for block in blocks if "OPENSSL_CONF" in block)
    site.issue("s", "localhost")
    (site.folder / ".local").symlink_to(site.configuration.parents[2])
    env = {"HOME": str(site.folder), "PATH": f"{STOCK}:{os.environ['PATH']}", "no_proxy": "*"}
    script = "trap 'kill $!' EXIT\n" + block.replace("8444", str(free_port()))
    site.run("bash", "-ec", script, env={**env, "LOOMA_LOG": "log"})
    assert sorted(site.signatures("log")) == duals(N32, N32)
