"""Losses. Each returns one float32 value per example, which padding does not change."""
