"""The aspect architecture and its loss."""
