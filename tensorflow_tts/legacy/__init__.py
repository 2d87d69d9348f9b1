"""Readers for the weights, configs and dumps of other projects."""
