"""Architectures that tag tokens, and the coding of spans as tags."""
