"""From records to tables, figures and sentences. Nothing here trains."""
