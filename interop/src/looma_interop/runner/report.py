"""Results for the terminal, as JSON, and as JUnit XML."""

import json
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from looma_interop.runner.case import FAIL, PASS, SKIP, Result


def summary(results: list[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    return f"{counts[PASS]} passed, {counts[FAIL]} failed, {counts[SKIP]} skipped"


def matrix(results: list[Result]) -> str:
    """A row for each client and server, and a column for each family of cases."""
    families = list(dict.fromkeys(result.case.family for result in results))
    cells: dict[tuple[str, str], dict[str, Counter[str]]] = {}
    for result in results:
        row = cells.setdefault((result.case.client.name, result.case.server.name), {})
        row.setdefault(result.case.family, Counter())[result.verdict] += 1
    rows = [["client", "server", *families]]
    rows += [[*pair, *(_cell(row.get(f)) for f in families)] for pair, row in cells.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _cell(counts: Counter[str] | None) -> str:
    if not counts:
        return "."
    words = {PASS: "ok", FAIL: "FAIL", SKIP: "skip"}
    return ", ".join(f"{counts[v]} {word}" for v, word in words.items() if counts[v])


def skips(results: list[Result]) -> list[str]:
    reasons = Counter(result.message for result in results if result.verdict == SKIP)
    return [f"skipped {count}: {reason}" for reason, count in reasons.most_common()]


def write_json(results: list[Result], path: Path) -> None:
    entries = [json.dumps({"case": r.case.name, "result": r.verdict}) for r in results]
    path.write_text("[\n" + ",\n".join(entries) + "\n]\n")


def write_junit(results: list[Result], path: Path) -> None:
    counts = Counter(result.verdict for result in results)
    totals = {"tests": len(results), "failures": counts[FAIL], "skipped": counts[SKIP]}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", {name: str(n) for name, n in totals.items()}, name="looma-interop"
    )
    for result in results:
        names = {"classname": result.case.family, "name": result.case.name}
        element = ElementTree.SubElement(suite, "testcase", names, time=f"{result.seconds:.3f}")
        if result.verdict != PASS:
            tag = "failure" if result.verdict == FAIL else "skipped"
            # A shim's own words can hold control characters, which XML cannot.
            message = re.sub(r"[\x00-\x08\x0b-\x1f]", "?", result.message)
            ElementTree.SubElement(element, tag, message=message)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
