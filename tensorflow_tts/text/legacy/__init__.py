"""The text rules of TensorFlowTTS 1.8, which the voices that it trained still need."""
