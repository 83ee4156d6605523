#!/usr/bin/env python3
"""The least that passes a case: a server in dual mode. The two marked lines call the library."""

import socket
import sys

from looma_interop.peer import endpoint
from looma_interop.peer.identity import Identity
from looma_interop.peer.settings import Settings

NOT_IMPLEMENTED = 89

options = sys.argv[1:]
only_the_first_eight = len(options) == 2 * 8
if not only_the_first_eight or options[options.index("--mode") + 1] != "dual":
    sys.exit(NOT_IMPLEMENTED)
library = Identity(Settings.parse(options))  # Yours: load the files, and make a batch.

for command in sys.stdin:
    verb, *words = command.split()
    if verb != "serve":
        sys.exit(NOT_IMPLEMENTED)
    connection = socket.create_connection(("127.0.0.1", int(words[0])))
    try:
        endpoint.serve(library, connection, mutual=words[1] == "mutual")  # Yours: TLS and echo.
        print("ok", flush=True)
    except endpoint.FAILURES as failure:
        print("refused", failure, flush=True)
