"""The soak: a small fleet of processes under faults, and one server with many peers."""
