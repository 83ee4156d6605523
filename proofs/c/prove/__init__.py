"""Runs the CBMC proofs of the C core. README.md, one folder up, describes them."""
