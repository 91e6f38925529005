"""Criteria as logic trees, and their text form."""
