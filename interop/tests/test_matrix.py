"""The matrix under pytest: `pytest interop/tests/test_matrix.py --shim=PATH`."""

import pytest
from looma_interop.cases import all_cases
from looma_interop.runner.case import PASS, SKIP
from looma_interop.runner.party import PYTHON, Implementation


def pytest_generate_tests(metafunc):
    if shim := metafunc.config.getoption("shim"):
        cases = all_cases([Implementation.shim("shim", shim)], None)
    else:
        # `make interop` runs them all, so one of each family is enough here.
        cases = list({case.family: case for case in all_cases([PYTHON], None)}.values())
    metafunc.parametrize("case", cases, ids=lambda case: case.name)


def test_case_passes(bench, case):
    result = bench.run(case)
    if result.verdict == SKIP:
        pytest.skip(result.message)
    assert result.verdict == PASS, result.message
