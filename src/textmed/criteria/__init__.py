"""Eligibility criteria, from text to logic."""
