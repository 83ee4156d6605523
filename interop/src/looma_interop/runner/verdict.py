"""The two ways in which a case stops early."""


class Failure(Exception):
    def __init__(self, expected: str, came: str) -> None:
        super().__init__(f"expected {expected}; came {came}")
        self.expected = expected
        self.came = came


class Skip(Exception):
    """A shim exited with the status for "not implemented"."""
