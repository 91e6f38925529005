"""Compiles the default vocabulary in a checkout, unless it is up to date."""

from textmed.vocabulary.compiler.default import compile_default, is_up_to_date

if not is_up_to_date():
    compile_default()
