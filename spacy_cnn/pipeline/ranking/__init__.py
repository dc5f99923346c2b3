"""The component that ranks candidates for a query."""
