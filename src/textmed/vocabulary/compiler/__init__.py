"""Compiles the default vocabulary from pinned wheels and the project's tables."""
