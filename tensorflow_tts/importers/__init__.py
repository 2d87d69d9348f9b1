"""Readers for the voices that other projects publish as ONNX files, and their catalogue."""
