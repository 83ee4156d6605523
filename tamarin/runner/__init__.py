"""Runs Tamarin on the theories, and checks the recorded results against today's sources."""


class RunnerError(Exception):
    """A failure whose message tells the user the cause and what to do."""
