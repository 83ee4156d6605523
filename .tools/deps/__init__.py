"""Installs the project's pinned dependencies under build/deps."""
