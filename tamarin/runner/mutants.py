"""Takes each premise, action and listed check out of the model in turn, and seeks who notices."""

import hashlib
import json
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from . import IllFormedError, NoVerdictError, RunnerError, syntax
from .prover import Prover
from .run import Task
from .theory import Theory, load_theories, load_theory, without_comments

ILL_FORMED = "ill-formed"


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    text: str

    def fingerprint(self, theory: Theory) -> str:
        """Changes with the mutant, and with the theory that noticed it."""
        return hashlib.sha256(" ".join([theory.sha256, *self.text.split()]).encode()).hexdigest()[
            :16
        ]


def _removals(file: str, code: str) -> Iterator[Mutant]:
    for rule in syntax.rules(code):
        for facts in (rule.premises, rule.actions):
            start, end = facts.span
            for removed in facts.texts:
                kept = ", ".join(text for text in facts.texts if text != removed)
                name = f"{rule.name}: {removed.removesuffix('[no_precomp]')}"
                yield Mutant(name, file, f"{code[:start]} {kept}{code[end:]}")


def _hunting_grounds(root: Path) -> list[Theory]:
    """The searches bound the model, so that a mutant's attack on a proved lemma is found soon."""
    searches = map(load_theory, sorted(root.glob("searches/*.spthy")))
    return [*load_theories(root / "theories"), *searches]


class Mutants:
    """mutants.toml adds changes and lists survivors; mutants.json says who noticed the rest."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._sources = [path.relative_to(root) for path in root.rglob("*.spthy")]
        self._record_path = root / "mutants.json"
        self._theories = {theory.name: theory for theory in _hunting_grounds(root)}
        try:
            plan = tomllib.loads((root / "mutants.toml").read_text(encoding="utf-8-sig"))
            stored = self._record_path.read_bytes() if self._record_path.exists() else b"{}"
            self.record: dict[str, list[str]] = json.loads(stored)
        except ValueError as error:
            raise RunnerError(
                f"cannot read mutants.toml or mutants.json in {root}: {error}"
            ) from error
        self._survivors: dict[str, str] = plan.get("survivors", {})
        codes = {
            path.name: without_comments(path.read_text(encoding="utf-8"))
            for path in sorted(root.glob("model/*.spthy"))
        }
        self.all = [mutant for file, code in codes.items() for mutant in _removals(file, code)]
        for name, change in plan.get("changes", {}).items():
            code = codes[change["file"]]
            for old, new in change["edits"]:
                if code.count(old) != 1:
                    raise RunnerError(f"mutants.toml: {name}: {old!r} must occur exactly once")
                code = code.replace(old, new)
            self.all.append(Mutant(name, change["file"], code))

    def excuse(self, mutant: Mutant) -> str | None:
        """Why it survives, if it is listed."""
        reasons = (why for glob, why in self._survivors.items() if fnmatchcase(mutant.name, glob))
        return next(reasons, None)

    def candidates(self, mutant: Mutant, copy: Path) -> list[Task]:
        """Each lemma of each changed theory: last time's finder first, then small theories."""
        for source in self._sources:
            (copy / source).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._root / source, copy / source)
        (copy / "model" / mutant.file).write_text(mutant.text, encoding="utf-8")
        last = self.record.get(mutant.name, ["", ""])[:2]
        tasks = [
            (theory, lemma)
            for theory in _hunting_grounds(copy)
            if theory.sha256 != self._theories[theory.name].sha256
            for lemma in theory.lemmas
        ]
        return sorted(
            tasks,
            key=lambda task: (task[0].name != last[0], task[1].name != last[1], len(task[0].code)),
        )

    def hunt(self, mutant: Mutant, prover: Prover, copy: Path) -> bool:
        """Notes the first theory and lemma that notice it. Running out of time is not noticing."""
        well_formed = set()
        for theory, lemma in self.candidates(mutant, copy):
            try:
                if theory not in well_formed:
                    prover.check_well_formed(theory, derivations=False)
                    well_formed.add(theory)
                if prover.prove(theory, lemma).verdict == lemma.expected:
                    continue
                finder = lemma.name
            except IllFormedError:
                finder = ILL_FORMED
            except NoVerdictError:
                continue
            fingerprint = mutant.fingerprint(self._theories[theory.name])
            self.record[mutant.name] = [theory.name, finder, fingerprint]
            return True
        self.record.pop(mutant.name, None)
        return False

    def save(self) -> None:
        names = [mutant.name for mutant in self.all if not self.excuse(mutant)]
        lines = [
            f"  {json.dumps(n)}: {json.dumps(self.record[n])}" for n in names if n in self.record
        ]
        self._record_path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    def is_recorded(self, mutant: Mutant) -> bool:
        theory, _, fingerprint = self.record.get(mutant.name, ["", "", ""])
        return (
            theory in self._theories and mutant.fingerprint(self._theories[theory]) == fingerprint
        )

    def summary(self, mutants: list[Mutant]) -> str:
        wanted = [mutant.name for mutant in mutants if not self.excuse(mutant)]
        finders = [self.record[name][1] for name in wanted if name in self.record]
        refused = finders.count(ILL_FORMED)
        return (
            f"{len(mutants)} mutants: {len(finders) - refused} change a verdict, {refused} are "
            f"ill-formed, and {len(mutants) - len(wanted)} are listed as survivors"
        )

    def check_recorded(self) -> str:
        for glob in self._survivors:
            if not any(fnmatchcase(mutant.name, glob) for mutant in self.all):
                raise RunnerError(
                    f"mutants.toml lists the survivor {glob}, but there is no such mutant"
                )
        stale = [m.name for m in self.all if not self.excuse(m) and not self.is_recorded(m)]
        if stale:
            raise RunnerError(
                f"{self._record_path} is stale for {len(stale)} mutants, such as {stale[0]}; "
                "run `make tamarin-mutants RECORD=1`"
            )
        return f"Recorded, and not run again: {self.summary(self.all)}."


def hunt_all(root: Path, build: Path, prover: Prover, glob: str, *, record: bool) -> str:
    mutants = Mutants(root)
    chosen = [mutant for mutant in mutants.all if fnmatchcase(mutant.name, glob or "*")]
    if not chosen:
        raise RunnerError(f"no mutant matches {glob}; their names are in mutants.json")
    copy, unnoticed = build / "tamarin-mutant", []
    shutil.rmtree(copy, ignore_errors=True)
    try:
        for count, mutant in enumerate(chosen, 1):
            if why := mutants.excuse(mutant):
                news = f"listed as a survivor: {why}"
            elif mutants.hunt(mutant, prover, copy):
                news = "/".join(mutants.record[mutant.name][:2])
            else:
                news = "SURVIVES"
                unnoticed.append(mutant.name)
            print(f"[{count}/{len(chosen)}] {mutant.name}: {news}", flush=True)
    finally:
        prover.stop()
        if record:
            mutants.save()
    if unnoticed:
        advice = "no verdict changes; add a lemma, or list each in mutants.toml with its reason:"
        raise RunnerError("\n  ".join([advice, *unnoticed]))
    return mutants.summary(chosen)
