"""Graphs over a sentence's tokens, as pure functions of NumPy arrays."""
