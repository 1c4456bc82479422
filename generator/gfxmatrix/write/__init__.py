"""Compares generated text with a project's files, and replaces all of them or none."""
