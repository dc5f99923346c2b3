"""Turning the words of Docs into vectors."""
