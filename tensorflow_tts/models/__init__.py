"""The architectures, and the folders that store them."""
