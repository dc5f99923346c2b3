"""The components that tag tokens, spans and semantic roles."""
