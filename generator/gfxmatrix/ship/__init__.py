"""Packs a ROCm build and checks what it holds. Needs only Python 3.10 and its standard library."""
