"""From text to parsed data. Libraries that are slow to import load on first use."""
