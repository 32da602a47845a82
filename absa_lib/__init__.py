"""A reproducible study of graph networks for aspect-based sentiment classification."""

__version__ = "0.1.0"
