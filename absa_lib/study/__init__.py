"""The study: its plan, the sweep that trains it, and the book that reports it."""
