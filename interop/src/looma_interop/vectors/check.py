"""Runs one test on a driver, and finds the first value that differs."""

from dataclasses import dataclass
from typing import Literal

from .driver import Driver, DriverError, DriverTimeoutError, Reply, request_line
from .files import Case, Step, Value

# Values that are strings of like parts: what a part is called, and its bytes if they are not n.
_PARTS: dict[str, tuple[str, int | None]] = {
    "digits": ("digit", 1),
    "probes": ("probe", 2),
    "secrets": ("chain", None),
    "ends": ("chain", None),
    "wots_sig": ("chain", None),
    "auth_path": ("level", None),
    "nodes": ("climb", None),
}
_SHOWN = 64  # Hex digits.


@dataclass(frozen=True)
class Outcome:
    result: Literal["pass", "fail", "skip"]
    detail: str = ""
    hung: bool = False


def _locate(step: Step, key: str, expected: str, got: str) -> str:
    shorter = min(len(expected), len(got))
    at = next((i for i in range(shorter) if expected[i] != got[i]), shorter) // 2
    where = f"`{key}` differs at byte {at}"
    start = at - at % 16
    if key in _PARTS:
        part, size = _PARTS[key]
        size = size or len(str(step.inputs.get("pk_seed") or step.inputs.get("nonce"))) // 2
        where += f" ({part} {at // size})"
        start = at - at % size
    if len(got) != len(expected):
        where += f", and has {len(got) / 2:g} bytes instead of {len(expected) // 2}"

    def window(text: str) -> str:
        end = 2 * start + _SHOWN
        return "..." * (start > 0) + text[2 * start : end] + "..." * (end < len(text))

    return f"{where}\nexpected {window(expected)}\n     got {window(got)}"


def _compare(step: Step, key: str, expected: Value, got: str) -> str | None:
    if got == str(expected):
        return None
    if isinstance(expected, int) or key == "alert":
        return f"`{key}` differs: expected {expected}, got {got[:_SHOWN]}"
    return _locate(step, key, expected, got)


def first_difference(step: Step, reply: Reply) -> str | None:
    """Intermediate values are optional and come first, in the order of their computation."""
    for key, expected in step.intermediate.items():
        if key in reply.words and (found := _compare(step, key, expected, reply.words[key])):
            return found
    if reply.status != step.status:
        expected_alert, got_alert = step.outputs.get("alert", ""), reply.words.get("alert", "")
        wanted, came = f"{step.status} {expected_alert}", f"{reply.status} {got_alert}"
        return f"expected `{wanted.strip()}`, got `{came.strip()}`"
    for key, expected in step.outputs.items():
        if key not in reply.words:
            return f"the reply lacks `{key}`"
        if found := _compare(step, key, expected, reply.words[key]):
            return found
    return None


def run_case(driver: Driver, case: Case, *, oracle: bool = False) -> Outcome:
    for number, step in enumerate(case.steps, 1):
        where = f"step {number} of {len(case.steps)}, `{step.op}`"
        line = request_line(step.op, step.inputs | (step.oracle if oracle else {}))
        try:
            reply = driver.ask(line)
        except DriverError as error:
            return Outcome("fail", f"{where}: {error}", isinstance(error, DriverTimeoutError))
        if reply.status == "unsupported":
            return Outcome("skip", step.op)
        if difference := first_difference(step, reply):
            return Outcome("fail", f"{where}: {difference}")
    return Outcome("pass")
