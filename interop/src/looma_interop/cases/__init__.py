"""Every case of the matrix."""

from itertools import product

from looma_interop.cases import handshakes, hints, real_peers, records, recovery, signatures
from looma_interop.runner.case import Case
from looma_interop.runner.party import PYTHON, Implementation


def all_cases(subjects: list[Implementation], openssl: Implementation | None) -> list[Case]:
    """The subjects against each other, the Python peer, a scripted peer and stock OpenSSL."""
    honest = list(dict.fromkeys([*subjects, PYTHON]))
    cases: list[Case] = []
    for client, server in product(honest, repeat=2):
        if client in subjects or server in subjects:
            cases += handshakes.between(client, server)
    for subject in subjects:
        for family in (signatures, records, hints, recovery, real_peers):
            cases += family.SCRIPTS.against(subject)
        if openssl:
            cases += handshakes.with_openssl(subject, openssl)
    return cases
