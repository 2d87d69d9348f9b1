"""Building blocks. Sequences are `[batch, time, channels]`, with a boolean mask beside them."""
