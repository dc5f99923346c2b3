"""The components that find and judge aspects."""
