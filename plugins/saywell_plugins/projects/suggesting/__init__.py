"""Signals that a model proposes, for an author to review."""
