import shutil
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA44PrivateKey

pytest.register_assert_rewrite("command_rig")

from command_rig import certify, key_pem, sign, succeeds  # noqa: E402


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    ca, holder, other = (MLDSA44PrivateKey.generate() for _ in range(3))
    for name, key in ("ca", ca), ("holder", holder), ("other", other):
        (folder / f"{name}.key").write_bytes(key_pem(key))
        certificate = certify(name, key.public_key(), "ca", ca, is_ca=key is ca)
        (folder / f"{name}.crt").write_bytes(certificate)
    (folder / "message").write_bytes(b"Attack at dawn.\n")
    succeeds(sign(out="message.sig", cwd=folder))
    return SimpleNamespace(folder=folder, ca=ca, holder=holder, other=other)


@pytest.fixture(autouse=True)
def keys(originals, tmp_path, monkeypatch):
    """Each test runs in its own copy of {ca,holder,other}.{key,crt}, message and message.sig."""
    monkeypatch.chdir(shutil.copytree(originals.folder, tmp_path / "a folder"))
    return originals
