"""The table on signing software images."""

from .markdown import Cell, table
from .results import TITLES, Results

# Kampanakis and Sikeridis, table 2, on a 2.2 GHz Xeon: the quickest to verify of each family.
# They give a signature in KB and times in ms.
_PAPER: list[list[Cell]] = [
    ["*Their LMS, h = 20, W = 4*", 60, "2.83 KB", 1460, 170, None],
    ["*Their SPHINCS+, n = 24, w = 16*", 48, "11.49 KB", 83400, 630, None],
]
_METHOD = """\
After Kampanakis and Sikeridis, whose figures from a 2.2 GHz Xeon are the last two rows. Times are
CPU time, for a 32-byte message but in the last column, where the other schemes verify the image's
SHA-256. Looma makes a fresh key for each signature, as `looma sign` does, and its signature holds
an ML-DSA-44 one. So it is larger and slower than ML-DSA-44 here, and is no hash-only scheme.
"""
_COLUMNS = ("public_key_bytes", "signature_bytes", "sign_us", "verify_us", "verify_image_us")


def _title(name: str) -> str:
    if name.startswith("sha256-"):
        return f"Looma, `{name}`"
    return "SPHINCS+-SHA2-128s" if name == "sphincs-sha2-128s" else TITLES[name]


def images(results: Results) -> str:
    rows = [[_title(name), *(row[x] for x in _COLUMNS)] for name, row in results["images"].items()]
    header = ("", "key bytes", "bytes", "sign", "verify", "verify 16 MiB")
    return f"{_METHOD}\n{table(header, rows + _PAPER)}"
