"""Starts implementations, relays their connections, and judges what it saw."""
