"""Reading tables and texts, and writing results whole. Knows nothing of language."""
