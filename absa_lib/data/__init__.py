"""Datasets: where they come from, how they are read, and their prepared form."""
