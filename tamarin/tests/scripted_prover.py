"""Prints what Tamarin 1.10 prints, with the verdicts that script.json beside it dictates."""

import json
import os
import signal
import sys
from pathlib import Path

here = Path(__file__).parent
script = json.loads((here / "script.json").read_text())
lemma = next((word[8:] for word in sys.argv if word.startswith("--prove=")), None)
answer = script.get(lemma, "verified")

if "--version" in sys.argv:
    print("Generated from:\nTamarin version 1.10.0\nMaude version 3.4")
    sys.exit()
if answer == "crash":
    sys.exit(3)
if answer == "wait":
    with (here / "started").open("w") as fifo:
        fifo.write(str(os.getpid()))
    signal.pause()
while answer == "spin":
    pass

print(Path(sys.argv[1]).read_text(), script.get("echo", ""))
print(script.get("wellformedness", "/* All wellformedness checks were successful. */"))
print("summary of summaries:\n\n  other (all-traces): analysis incomplete (1 steps)")
if lemma and answer != "silent":
    print(f"  {lemma} (all-traces): {answer} (7 steps)")
