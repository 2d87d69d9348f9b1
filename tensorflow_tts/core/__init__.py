"""Errors, typed settings, safe writes and the metadata of stored folders."""
