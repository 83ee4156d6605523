"""`pip install ./interop` gives a command that works outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path


def test_installed_command_runs_a_case_outside_the_checkout(tmp_path):
    project, target = Path(__file__).resolve().parents[1], tmp_path / "installed"
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*pip, "--target", target, project], check=True)
    command = [sys.executable, target / "bin/looma-interop", "run", "--python", "--timeout", "120"]
    done = subprocess.run(
        [*command, "--case", "handshake/hello-retry/*"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(target)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 passed, 0 failed, 0 skipped" in done.stdout
