"""Evaluate logic on facts: verdicts with evidence, and the funnel."""
