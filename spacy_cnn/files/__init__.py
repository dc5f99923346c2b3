"""Reading tables and texts, and writing results atomically. Knows nothing of language."""
