"""The one reader and writer of each stored folder. Nothing here imports TensorFlow."""
