import pytest

pytest.register_assert_rewrite("install_rig")

from install_rig import PICOTLS, STRICT_CC, WITH_OPENSSL, make, run  # noqa: E402


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """This checkout, installed."""
    folder = tmp_path_factory.mktemp("installed") / "my prefix"
    make("install", f"PREFIX={folder}")
    return folder


@pytest.fixture(scope="session")
def picotls(tmp_path_factory):
    """Stands for the user's own Picotls, with its OpenSSL back end."""
    library = tmp_path_factory.mktemp("picotls") / "libpicotls.so"
    sources = [PICOTLS / "lib" / f"{name}.c" for name in ("picotls", "hpke", "openssl")]
    flags = ["-w", "-shared", "-fPIC", f"-I{PICOTLS}/include"]
    run(*STRICT_CC, *flags, *sources, *WITH_OPENSSL, "-o", library)
    return library


@pytest.fixture(scope="session")
def pki(prefix, tmp_path_factory):
    """A folder with {ca,server,client,stranger}.{key,crt}; the last is another CA's."""
    folder = tmp_path_factory.mktemp("pki")

    def issue(command, name, ca=None):
        by = ["--ca-key", f"{ca}.key", "--ca-cert", f"{ca}.crt"] if ca else []
        files = ["--key", f"{name}.key", "--cert", f"{name}.crt"]
        run(prefix / "bin" / "looma", command, "--name", name, *files, *by, cwd=folder)

    issue("make-ca", "ca")
    issue("make-ca", "other-ca")
    issue("make-cert", "server", "ca")
    issue("make-cert", "client", "ca")
    issue("make-cert", "stranger", "other-ca")
    return folder
