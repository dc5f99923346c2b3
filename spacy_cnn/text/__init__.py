"""Tokenising, cleaning, finding sentences and telling the language."""
