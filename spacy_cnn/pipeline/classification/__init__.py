"""The components that classify and summarise texts."""
