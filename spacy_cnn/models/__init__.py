"""Registered architectures and their losses, grouped by task."""
