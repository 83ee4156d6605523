# The interop runner: docs/interop.md.
