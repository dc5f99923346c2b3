"""Training configs, shipped so that an installed user can reach them."""
