"""Readers for what annotation tools export: Label Studio, Prodigy and doccano."""
