"""The C library against the spec, on vectors that are not committed."""

import os
import subprocess

C_DRIVER = "build/bin/looma-vector-driver"


def test_c_agrees_with_the_spec_on_new_vectors_with_each_back_end(check, monkeypatch):
    listing = subprocess.run([C_DRIVER, "--backends"], check=True, capture_output=True, text=True)
    backends = listing.stdout.split()
    assert "hacl" in backends
    for backend in backends:
        monkeypatch.setenv("LOOMA_BACKEND", backend)
        seed = f"{os.environ.get('SEED', 'differential')}-{backend}"
        status, output = check("--no-skips", "--seed", seed, C_DRIVER)
        assert status == 0, f"with LOOMA_BACKEND={backend}:\n{output}"
        assert "random.json" in output
