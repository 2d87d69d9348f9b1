"""The entry points of TensorFlowTTS 1.8, with their old signatures and results."""
