"""Architectures that classify texts."""
