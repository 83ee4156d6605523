"""Finds the small changes that can be made to a Python or C file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

# Comments, strings, and text that is not run.
_INERT = {
    ".py": r'"""(?s:.*?)"""|"(?:\\.|[^"\\])*"|#.*|(?m:^(?:from|import) .*)',
    ".c": r'/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|(?m:^#.*)'
    r"|(?:LOOMA_(?:INVARIANT|ASSIGNS|DECREASES|LOOP\w*)|_Static_assert)\(.*",
}
_SWAPS = {
    **{"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="},
    **{"+": "-", "-": "+", "<<": ">>", ">>": "<<", "&": "|", "^": "|", "%": "*"},
    **{"&&": "||", "||": "&&", "and": "or", "or": "and"},
}
_OPERATOR = re.compile(rf"(?<= )(?:{'|'.join(map(re.escape, _SWAPS))})(?=\s)")
_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")
_NEGATION = re.compile(r"(?<!is )\bnot (?!in )|!(?!=)")
# A check is taken out by making its condition true.
_CHECK = re.compile(r"\benforce\(\s*Rule\.\w+,\s*|\b(?:require|reader\.check)\(\s*")
_BRANCH = re.compile(r"\bif \((?=.*\{$)", re.MULTILINE)


@dataclass(frozen=True)
class Mutant:
    """Its name is its file and its changed line, so it lasts while that line does."""

    name: str
    path: Path
    line: int
    start: int
    end: int
    new: str


def _edits(code: str, suffix: str) -> Iterator[tuple[int, int, str]]:
    for found in _OPERATOR.finditer(code):
        yield *found.span(), _SWAPS[found[0]]
    for found in _NUMBER.finditer(code):
        yield *found.span(), str(int(found[0]) + 1)
    for found in _NEGATION.finditer(code):
        yield *found.span(), ""
    for found in (_CHECK if suffix == ".py" else _BRANCH).finditer(code):
        yield found.end(), found.end(), "True or " if suffix == ".py" else "0 && "


def mutants_of(path: Path) -> Iterator[Mutant]:
    text = path.read_text()
    code = re.sub(_INERT[path.suffix], lambda it: re.sub(".", "_", it[0]), text)
    seen: Counter[str] = Counter()
    for start, end, new in sorted(_edits(code, path.suffix)):
        line = text.count("\n", 0, start)
        changed = (text[:start] + new + text[end:]).splitlines()[line].strip()
        seen[changed] += 1
        repeat = f" ({seen[changed]})" * (seen[changed] > 1)
        name = f"{path.parent.name}/{path.name}{repeat}: {changed}"
        yield Mutant(name, path, line + 1, start, end, new)


def altered(path: Path, mutants: Iterable[Mutant]) -> str:
    """The file's text with those of the mutants that are in it."""
    text = path.read_text()
    for it in sorted(mutants, key=lambda it: -it.start):
        if it.path == path:
            text = text[: it.start] + it.new + text[it.end :]
    return text
