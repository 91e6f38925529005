"""Reads the vocabulary files that users add to the default."""
