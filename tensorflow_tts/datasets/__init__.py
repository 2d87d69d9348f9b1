"""tf.data pipelines over a dump."""
