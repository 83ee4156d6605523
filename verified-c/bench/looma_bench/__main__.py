"""`run` and `links` measure and report; `document` puts the last results into the manual."""

import argparse
import json
import sys
from pathlib import Path

from . import markdown, plots, results, tables

LINKS = "bench-links.json"


def run(build: Path, output: Path, effort: float) -> None:
    measured = results.measure(build / "bin", effort)
    folder = output / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    (output / "bench.json").write_text(json.dumps(measured, indent=1) + "\n")
    report = tables.report(measured)
    (folder / "tables.md").write_text(report, encoding="utf-8")
    plots.draw(measured, folder)
    print(report)
    print("Times are in µs; docs/performance.md has the method.")
    print(f"Wrote {output}/bench.json, and tables and plots in {folder}/.")


def run_links(build: Path, output: Path, effort: float) -> None:
    measured = results.measure(build / "bin", effort, ["links"])
    (output / LINKS).write_text(json.dumps(measured, indent=1) + "\n")
    print(tables.links(measured))
    print(tables.choice(measured))
    print(f"Wrote {output}/{LINKS}; docs/performance.md has the method.")


def document(source: Path, page: Path) -> None:
    """The links' tables stay as they are unless their results lie beside `source`."""
    measured = results.load(source)
    parts: dict[str, str | None] = {**tables.parts(measured), "links": None, "choice": None}
    if source.with_name(LINKS).exists():
        links = results.load(source.with_name(LINKS))
        parts |= {"links": tables.links(links), "choice": tables.choice(links)}
    text = markdown.fill(page.read_text(encoding="utf-8"), parts)
    page.write_text(text, encoding="utf-8")
    plots.draw(measured, page.with_suffix(""))


def main() -> None:
    parser = argparse.ArgumentParser(prog="looma_bench", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    runners = {"run": run, "links": run_links}
    for running in map(commands.add_parser, runners):
        running.add_argument("build", type=Path, help="the folder that holds bin/")
        running.add_argument("output", type=Path, help="the folder for the results")
        running.add_argument("--effort", type=float, default=1.0, help="1 for a full run")
    documenting = commands.add_parser("document")
    documenting.add_argument("results", type=Path)
    documenting.add_argument("page", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "document":
        document(arguments.results, arguments.page)
    elif 0 < arguments.effort <= 100:
        runners[arguments.command](arguments.build, arguments.output, arguments.effort)
    else:
        sys.exit("error: the effort must be above 0 and at most 100")


if __name__ == "__main__":
    main()
