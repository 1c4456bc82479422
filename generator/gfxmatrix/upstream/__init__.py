"""Asks servers what exists. This is the only package that uses the network."""
