"""The spaCy components, in a folder for each task."""
