"""A TLS 1.3 and Looma endpoint written from docs/protocol.md, which can misbehave on purpose.

It is a test instrument: it is not constant-time, and it does not protect its secrets.
"""
