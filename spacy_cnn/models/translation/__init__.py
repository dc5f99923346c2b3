"""Subwords and beam search for the translator."""
