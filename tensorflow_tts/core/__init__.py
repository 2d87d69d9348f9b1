"""Errors, typed settings, safe writes, the registries and other parts that all packages use."""
