"""The record of the mechanical mutations, which says what code each verdict is of."""

import csv
import tomllib
from collections import Counter
from dataclasses import astuple, dataclass, fields

from .check import Evidence
from .manifest import HOME
from .mutations import Mutation
from .table import markdown

RECORD = HOME / "mutations.tsv"
PARTS = ["core", "hash"]
REFUTED, HARMLESS = "refuted", "listed as harmless"
UNFINISHED, SURVIVED, UNTRIED = "no answer", "survived", "not tried"


@dataclass
class Verdict:
    name: str
    file: str
    kind: str
    word: str
    run: str
    fingerprint: str  # of that run before the mutation: its code, harness, spec and options
    violated: str
    change: str

    def stands(self, evidence: list[Evidence]) -> bool:
        return self.word == REFUTED and any(
            each.run.name == self.run and each.fingerprint[:12] == self.fingerprint
            for each in evidence
        )


def of(mutation: Mutation, word: str, by: Evidence | None = None, claim: str = "") -> Verdict:
    run, fingerprint = (by.run.name, by.fingerprint[:12]) if by else ("", "")
    name, claim = mutation.name, " ".join(claim.split())[:100]
    return Verdict(
        name, mutation.file, mutation.kind, word, run, fingerprint, claim, mutation.change
    )


def harmless() -> dict[str, str]:
    return tomllib.loads((HOME / "harmless.toml").read_text())


def read() -> dict[str, Verdict]:
    with RECORD.open() as file:
        return {row["name"]: Verdict(**row) for row in csv.DictReader(file, delimiter="\t")}


def write(record: dict[str, Verdict]) -> None:
    with RECORD.open("w") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(column.name for column in fields(Verdict))
        writer.writerows(map(astuple, record.values()))


def totals() -> str:
    counts = Counter((each.file.split("/")[0], each.word) for each in read().values())
    rows = []
    for part in PARTS:
        drawn = sum(count for (where, _), count in counts.items() if where == part)
        settled = [counts[part, REFUTED], counts[part, HARMLESS]]
        rows.append([f"`src/{part}`", *map(str, [drawn, *settled, drawn - sum(settled)])])
    return markdown(["mutations of", "drawn", REFUTED, HARMLESS, "neither"], *rows)


def age(evidence: list[Evidence]) -> str:
    refuted = [each for each in read().values() if each.word == REFUTED]
    standing = sum(each.stands(evidence) for each in refuted)
    return f"{RECORD}: {standing} of {len(refuted)} refutations are of today's code and proofs"
