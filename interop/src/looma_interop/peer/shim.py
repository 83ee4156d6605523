"""The peer as a shim, `python -m looma_interop.peer.shim`: interop.md#the-shim-contract."""

import sys

from looma_interop.peer import endpoint
from looma_interop.peer.identity import Identity
from looma_interop.peer.settings import NOT_IMPLEMENTED, Settings


def obey(identity: Identity, command: str) -> str:
    """Carries out one command, and returns its answer."""
    try:
        match command.split():
            case ["publish"]:
                return f"ok {identity.batch.record.encode().hex()}"
            case ["cache", record]:
                identity.verifier.cache(bytes.fromhex(record))
            case ["connect", port, data]:
                endpoint.connect(identity, int(port), bytes.fromhex(data))
            case ["serve", port, "server-only" | "mutual" as authentication]:
                mutual = authentication == "mutual"
                endpoint.serve(identity, endpoint.dial(int(port)), mutual=mutual)
            case _:
                raise NotImplementedError(command.strip())
    except endpoint.FAILURES as failure:
        return "refused " + " ".join(str(failure).split())
    return "ok"


def main() -> int:
    try:
        identity = Identity(Settings.parse(sys.argv[1:]))
        for command in sys.stdin:
            print(obey(identity, command), flush=True)
    except NotImplementedError as error:
        print(f"not implemented: {error}", file=sys.stderr)
        return NOT_IMPLEMENTED
    return 0


if __name__ == "__main__":
    sys.exit(main())
