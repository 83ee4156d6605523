"""Finds the check that catches each mutant, without running the whole kit once for each.

A few quick checks catch most mutants. The rest are put into one build together, and share one run
of every check. A mutant counts as caught only by a check that it fails alone, and that the
unchanged code passes. One mutant may hide another, which can only make the kit look worse.
"""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from functools import cache

from judge import UNFIT, VECTORS, Judge
from sites import Mutant

SURVIVED = "survived"
_QUICK = (
    VECTORS,
    "handshake/mutual/*/sha256-n16-w4/x25519/client=altered,server=altered",
    "tags/reference/before-any-signature/*",
    "tags/largest-hint/*",
    "hint/all-ones/*",
    "marker/handshake/sha256-n16-w4/client=altered,server=altered",
    "budget/*-fits/*",
)


class Search:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._require_honest = cache(self._require_unchanged_to_pass)

    def verdicts(
        self, mutants: Sequence[Mutant], past_the_quick: Sequence[Mutant], known: Container[str]
    ) -> Iterator[tuple[Mutant, str]]:
        """The `known` survivors are kept apart, so that they hide no other mutant."""
        quick, slow = self._judge.matching(_QUICK), list(past_the_quick)
        for mutant in mutants:
            if failed := self._caught(mutant, quick):
                yield mutant, failed
            else:
                slow.append(mutant)
        for is_known in False, True:
            left = [it for it in slow if (it.name in known) == is_known]
            while left:
                pool = list({(it.path, it.line): it for it in left}.values())
                for mutant, verdict in self._together(pool):
                    left.remove(mutant)
                    yield mutant, verdict

    def _together(self, pool: list[Mutant]) -> Iterator[tuple[Mutant, str]]:
        """A mutant that fails only beside others gets no verdict, and waits for the next pool."""
        checks = self._judge.checks
        while pool and (failed := self._judge.first_failure(pool, checks)):
            if failed != UNFIT:
                checks = checks[checks.index(failed) :]
            suspect = pool.pop(self._shortest_failing(pool, checks[0]) - 1)
            if verdict := self._caught(suspect, checks[:1]):
                yield suspect, verdict
        for mutant in pool:
            yield mutant, SURVIVED

    def _shortest_failing(self, pool: list[Mutant], check: str) -> int:
        def fails(count: int) -> bool:
            return self._judge.first_failure(pool[:count], [check]) is not None

        return bisect_left(range(len(pool)), True, lo=1, key=fails)

    def _caught(self, mutant: Mutant, checks: Sequence[str]) -> str | None:
        failed = self._judge.first_failure([mutant], checks)
        if failed and failed != UNFIT:
            self._require_honest(failed)
        return failed

    def _require_unchanged_to_pass(self, check: str) -> None:
        if self._judge.first_failure([], [check]):
            raise SystemExit(f"the unchanged code fails {check}")
