"""Parsers. Each turns its language into the one syntax of `read_ci.syntax`."""
