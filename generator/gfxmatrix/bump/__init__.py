"""Moves builds to another ROCm: which release, what follows it, and the edit to the matrix's text."""
