"""Checks an implementation against the test vectors. The formats are in docs/vectors.md."""
