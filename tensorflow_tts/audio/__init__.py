"""Reading and writing audio, and the features computed from it."""
