# Pinned third-party tools.
