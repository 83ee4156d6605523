"""A small model on disk, and a stand-in prover that answers as each test scripts it."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from runner.__main__ import main

FILES = {
    "parts.spthy": """rule step: [ ] --[ A() ]-> [ ]
#ifdef BROKEN
rule flaw: [ ] --[ B() ]-> [ ]
#endif
""",
    "theories/sound.spthy": """theory sound begin
#include "../parts.spthy"
lemma first: "T"
lemma helper [reuse, heuristic={x}]: "T"
/* lemma commented_out: "F" */
lemma goal: "T"
end
""",
    "theories/broken.spthy": """theory broken begin
#define BROKEN
#include "../parts.spthy"
// expect falsified: attacked
lemma attacked: "F"
end
""",
}


class Project:
    def __init__(self, root, capsys):
        self.root = root
        self.capsys = capsys
        for name, text in FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        shutil.copy(Path(__file__).with_name("scripted_prover.py"), root)
        self.prover = root / "prover"
        self.prover.write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -S "{root}/scripted_prover.py" "$@"\n'
        )
        self.prover.chmod(0o755)
        self.script()

    def script(self, **answers):
        defaults = {"attacked": "falsified - found trace"}
        (self.root / "script.json").write_text(json.dumps(defaults | answers))

    def edit(self, name, old, new):
        path = self.root / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def command(self, action, *options):
        where = ["--model", str(self.root), "--build", str(self.root / "build")]
        return [action, *where, "--prover", str(self.prover), *options]

    def succeeds(self, action, *options):
        status = main(self.command(action, *options))
        printed = self.capsys.readouterr()
        assert status == 0, printed.err
        return printed.out

    def fails(self, action, *options):
        assert main(self.command(action, *options)) == 1
        return self.capsys.readouterr().err

    def rows(self):
        return json.loads((self.root / "build/tamarin.json").read_text())


@pytest.fixture
def project(tmp_path, capsys):
    return Project(tmp_path / "with a space", capsys)
