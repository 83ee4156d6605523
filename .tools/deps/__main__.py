"""Usage: python -m deps {python,archive,conda} PIN, or python -m deps pin FILE [SPEC...]."""

import os
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("error: Python 3.11 or later is needed; name one with make PYTHON3=...")

from . import python
from .common import SetupError


def main(action: str, pin: Path, specs: list[str]) -> None:
    # The other two installers need packages that the first one brings.
    if action == "python":
        python.install(pin)
    elif action == "pin" and pin.suffix == ".in":
        python.pin(pin)
    elif action == "archive":
        from . import archive

        archive.install(pin)
    else:
        from . import conda

        if action == "pin":
            conda.pin(pin, specs)
        else:
            conda.install(pin)


if len(sys.argv) < 3 or sys.argv[1] not in ("python", "archive", "conda", "pin"):
    sys.exit(__doc__)
try:
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
except (SetupError, OSError) as error:
    sys.exit(" ".join(f"error: {error}".splitlines()))
except KeyboardInterrupt:
    sys.exit("interrupted; run make again to go on")
# rattler's threads outlive its calls, and now and then abort an interpreter that is shutting down.
sys.stdout.flush()
os._exit(0)
