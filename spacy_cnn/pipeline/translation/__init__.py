"""The component that translates."""
