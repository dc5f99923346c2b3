"""Architectures that score pairs of texts, and their losses."""
