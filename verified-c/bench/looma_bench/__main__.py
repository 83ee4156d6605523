"""`run` measures and reports; `document` puts the last results into the manual."""

import argparse
import json
import sys
from pathlib import Path

from . import markdown, plots, results, tables


def run(build: Path, output: Path, effort: float) -> None:
    measured = results.measure(build / "bin", effort)
    folder = output / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    (output / "bench.json").write_text(json.dumps(measured, indent=1) + "\n")
    report = "\n".join(f"## {name}\n\n{text}" for name, text in tables.parts(measured).items())
    (folder / "tables.md").write_text(report, encoding="utf-8")
    plots.draw(measured, folder)
    print(report)
    print("Times are in µs; docs/performance.md has the method.")
    print(f"Wrote {output}/bench.json, and tables and plots in {folder}/.")


def document(source: Path, page: Path) -> None:
    measured = results.load(source)
    text = markdown.fill(page.read_text(encoding="utf-8"), tables.parts(measured))
    page.write_text(text, encoding="utf-8")
    plots.draw(measured, page.with_suffix(""))


def main() -> None:
    parser = argparse.ArgumentParser(prog="looma_bench", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    running = commands.add_parser("run")
    running.add_argument("build", type=Path, help="the folder that holds bin/")
    running.add_argument("output", type=Path, help="gets bench.json and bench/")
    running.add_argument("--effort", type=float, default=1.0, help="1 for a full run")
    documenting = commands.add_parser("document")
    documenting.add_argument("results", type=Path)
    documenting.add_argument("page", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "document":
        document(arguments.results, arguments.page)
    elif 0 < arguments.effort <= 100:
        run(arguments.build, arguments.output, arguments.effort)
    else:
        sys.exit("error: the effort must be above 0 and at most 100")


if __name__ == "__main__":
    main()
