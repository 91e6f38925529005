"""Tokens to logic, from sentences down through statements, lists and phrases."""
